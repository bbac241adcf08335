#include "planner/lossless_cast.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "planner/text_cast_loss.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// A double distinguishes all decimals with this many digits.
constexpr int double_digits = 15;

bool is_lossless_numeric_cast(const DataType& from, const DataType& to) {
  if (to.category == TypeCategory::Integer) {
    return from.category == TypeCategory::Integer &&
           (from.is_signed == to.is_signed ? from.bits <= to.bits
                                           : to.is_signed && from.bits < to.bits);
  }
  if (to.category == TypeCategory::Decimal) {
    return from.is_exact_number() && from.integer_digits <= to.integer_digits &&
           from.scale <= to.scale;
  }
  if (from.category == TypeCategory::Float) {
    return from.bits <= to.bits;
  }
  return to.bits == 64 && from.category == TypeCategory::Integer &&
         from.integer_digits <= double_digits;
}

/// The condition that `cast_value`, which has no zone, is not `instant` when it is read as UTC.
/// Where a cast discards the offset, a UTC value loses nothing, whatever the session's zone.
std::string render_differs_from_utc(const Syntax& syntax, std::string_view cast_value,
                                    std::string_view instant) {
  const std::string timestamp =
      fmt::format("cast({} as {})", cast_value, syntax.get_timestamp_type());
  return fmt::format("{} is distinct from {}",
                     syntax.render_utc_as_zoned(timestamp, syntax.get_zoned_timestamp_type()),
                     instant);
}

std::string render_text_loses_time(const Syntax& syntax, std::string_view value,
                                   const DataType& from, const DataType& to) {
  const std::string cast = syntax.render_try_cast(value, from, to);
  std::vector<std::string> losses = {
      cast + " is null",
      syntax.render_regex_match(value, fmt::format("[.][0-9]{{{}}}0*[1-9]", to.scale))};
  if (to.is_date_or_timestamp()) {
    // Compared as instants, the values differ if the cast dropped a time of day or an offset.
    const DataType instant = syntax.get_zoned_timestamp_type();
    const std::string text_instant = syntax.render_try_cast(value, from, instant);
    losses.push_back(
        fmt::format("cast({} as {}) is distinct from {}", cast, instant, text_instant));
    if (!to.has_time_zone) {
      losses.back() += " and " + render_differs_from_utc(syntax, cast, text_instant);
    }
  } else {
    losses.push_back(syntax.render_regex_match(value, to.has_time_zone ? "[0-9]{4}-" : "[-+Zz/]"));
  }
  return render_disjunction(losses);
}

DataType widen_integer_type(const Syntax& syntax, const DataType& stored, const DataType& batch) {
  if (is_lossless_cast(stored, batch)) {
    return batch;
  }
  // One is signed and the other is not, so only a signed type twice as wide holds both.
  const int unsigned_bits = stored.is_signed ? batch.bits : stored.bits;
  return syntax.parse_type(unsigned_bits == 8    ? "SMALLINT"
                           : unsigned_bits == 16 ? "INTEGER"
                           : unsigned_bits == 32 ? "BIGINT"
                                                 : "HUGEINT");
}

DataType widen_decimal_type(const Syntax& syntax, const DataType& stored, const DataType& batch) {
  if (batch.scale > max_decimal_digits) {
    return batch;
  }
  const int scale = std::max(stored.scale, batch.scale);
  const int digits = std::max(stored.integer_digits, batch.integer_digits) + scale;
  const auto exceeds_max_digits = [](const DataType& type) {
    return type.category == TypeCategory::Decimal &&
           type.integer_digits + type.scale > max_decimal_digits;
  };
  // If either type already exceeds `max_decimal_digits`, the warehouse has no such limit.
  const int limit =
      exceeds_max_digits(stored) || exceeds_max_digits(batch) ? digits : max_decimal_digits;
  return syntax.parse_type(fmt::format("DECIMAL({},{})", std::min(digits, limit), scale));
}

/// Snowflake's integer types are all NUMBER with a scale of 0.
bool is_integer_or_float(const DataType& type) {
  return type.category == TypeCategory::Integer || type.category == TypeCategory::Float ||
         (type.category == TypeCategory::Decimal && type.scale == 0 &&
          type.name.starts_with("NUMBER"));
}

const DataType* find_field(const DataType& type, std::string_view name) {
  for (std::size_t i = 0; i < type.member_names.size(); ++i) {
    if (equals_ignoring_case(type.member_names[i], name)) {
      return &type.members[i];
    }
  }
  return nullptr;
}

}  // namespace

bool is_lossless_cast(const DataType& from, const DataType& to) {
  if (from.name == to.name || from.category == TypeCategory::Null) {
    return true;
  }
  if (from.is_number() && to.is_number()) {
    return is_lossless_numeric_cast(from, to);
  }
  return from.category == TypeCategory::Text && to.category == TypeCategory::Text &&
         (!to.length || (from.length && *from.length <= *to.length));
}

std::string render_is_lossy_cast(const Syntax& syntax, std::string_view value, const DataType& from,
                                 const DataType& to) {
  std::string loss_condition = "true";
  if (from.category == TypeCategory::Text &&
      (to.is_date_or_timestamp() || to.category == TypeCategory::Time)) {
    loss_condition = render_text_loses_time(syntax, value, from, to);
  } else if (const std::optional<std::string> loss =
                 from.category == TypeCategory::Text
                     ? render_text_loses_value(syntax, value, from, to)
                     : std::nullopt) {
    loss_condition = *loss;
  } else if ((from.name == "json" || from.category == TypeCategory::Text) && to.name == "jsonb") {
    // Only the layout of the text may be lost. Dropping a duplicate key lowers the number of
    // unescaped quotes.
    const auto count_quotes = [&](std::string_view document) {
      return fmt::format("length(regexp_replace(cast({} as text), {}, '', 'g'))", document,
                         syntax.render_literal(R"(\\.|[^"\\]+)"));
    };
    loss_condition = fmt::format("{} is distinct from {}", count_quotes(value),
                                 count_quotes(syntax.render_try_cast(value, from, to)));
  } else if (to.category != TypeCategory::Null) {
    const std::string cast_value = syntax.render_try_cast(value, from, to);
    loss_condition =
        fmt::format("{} is distinct from {}", syntax.render_try_cast(cast_value, to, from), value);
    if (syntax.supports_time_offsets() && from.has_time_zone && to.is_date_or_timestamp() &&
        !to.has_time_zone) {
      loss_condition += " and " + render_differs_from_utc(syntax, cast_value, value);
    }
  }
  return fmt::format("{} is not null and ({})", value, loss_condition);
}

std::optional<DataType> find_wider_type(const Syntax& syntax, const DataType& stored,
                                        const DataType& batch) {
  if (stored.category == TypeCategory::Integer && batch.category == TypeCategory::Integer) {
    return widen_integer_type(syntax, stored, batch);
  }
  if (stored.is_exact_number() && batch.is_exact_number()) {
    return widen_decimal_type(syntax, stored, batch);
  }
  if (is_integer_or_float(stored) && is_integer_or_float(batch)) {
    return syntax.get_double_type();
  }
  if (stored.category == TypeCategory::Text && is_lossless_cast(stored, batch)) {
    // The column keeps its own collation, which an ALTER has to repeat.
    const auto find_collation = [](const DataType& type) {
      return std::min(type.name.find(" COLLATE "), type.name.size());
    };
    return syntax.parse_type(batch.name.substr(0, find_collation(batch)) +
                             stored.name.substr(find_collation(stored)));
  }
  if (stored.category == TypeCategory::Null ||
      (stored.category == TypeCategory::Date && batch.category == TypeCategory::Timestamp)) {
    return batch;
  }
  return std::nullopt;
}

DataType add_new_struct_fields(const Syntax& syntax, const DataType& stored,
                               const DataType& batch) {
  if (stored.category == TypeCategory::List && batch.category == TypeCategory::List) {
    return syntax.parse_type(
        add_new_struct_fields(syntax, stored.members.front(), batch.members.front()).name + "[]");
  }
  if (stored.category != TypeCategory::Struct || batch.category != TypeCategory::Struct) {
    return stored;
  }
  bool has_new_fields = false;
  std::vector<std::string> fields;
  const auto add_field = [&](const std::string& name, const DataType& type) {
    fields.push_back(fmt::format("{} {}", syntax.quote_identifier(name), type.name));
  };
  for (std::size_t i = 0; i < stored.members.size(); ++i) {
    const DataType* counterpart = find_field(batch, stored.member_names[i]);
    const DataType field = counterpart != nullptr
                               ? add_new_struct_fields(syntax, stored.members[i], *counterpart)
                               : stored.members[i];
    has_new_fields = has_new_fields || field.name != stored.members[i].name;
    add_field(stored.member_names[i], field);
  }
  for (std::size_t i = 0; i < batch.members.size(); ++i) {
    if (find_field(stored, batch.member_names[i]) == nullptr) {
      has_new_fields = true;
      add_field(batch.member_names[i], batch.members[i]);
    }
  }
  return has_new_fields ? syntax.parse_type(fmt::format("STRUCT({})", join_strings(fields, ", ")))
                        : stored;
}

}  // namespace drumlin

#include "translation/casts.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/literals.h"
#include "translation/overloads.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum TypeKind;

/// The scale to which Snowflake coerces text that is not a constant.
constexpr int coerced_text_scale = 5;
/// Snowflake's default length. A cast to at least this length does not check its operand.
constexpr int default_text_length = 16'777'216;
constexpr int microsecond_digits = 6;
constexpr int bigint_digits = 18;

/// Snowflake prints 9 fractional digits, within 10 to 15 significant digits.
constexpr std::string_view float_to_text =
    "replace(printf('%.' || cast(least(15, 10 + floor(log10(greatest(abs($1), 1)))) as integer) || "
    "'g', $1), 'nan', 'NaN')";
/// DuckDB prints an integral JSON number that has a fraction or an exponent with the suffix `.0`.
constexpr std::string_view variant_to_text =
    R"(json_extract_string(regexp_replace($1, '^(-?\d+)\.0$', '\1'), '$'))";
constexpr std::string_view variant_to_numeric_text =
    "case cast($1 as varchar) when 'true' then '1' when 'false' then '0' "
    "else json_extract_string($1, '$') end";
constexpr std::string_view variant_to_array =
    "case when json_type($1) = 'ARRAY' then json_extract($1, '$[*]') "
    "when json_type($1) <> 'NULL' then [$1] end";
constexpr std::string_view ltz_to_tz =
    "case when $1 is not null then struct_pack(instant := $1, "
    "offset_minutes := cast(date_part('timezone', $1) // 60 as integer)) end";
constexpr std::string_view tz_to_ntz =
    "timezone('UTC', struct_extract($1, 'instant')) + "
    "to_minutes(struct_extract($1, 'offset_minutes'))";

/// One cast to `type_`. Each `convert_to_` function returns nullopt if Snowflake has no such cast.
class Cast {
 public:
  Cast(const Origin& origin, const Type& type, CastFailure failure)
      : origin_(origin), type_(type), failure_(failure) {}

  std::optional<TypedSql> convert_value(const TypedSql& value) const {
    if (value.type.is(Null) || value.type.is(Unknown)) {
      if (value.type.is(Unknown)) {
        origin_.require_type();
      }
      return apply_native_cast(value);
    }
    if (value.type.kind == type_.kind && !type_.is(Number)) {
      return value;
    }
    switch (type_.kind) {
      case Boolean:
        return convert_to_boolean(value);
      case Number:
      case Float:
        return convert_to_numeric(value);
      case Text:
        return convert_to_text(value);
      case Binary:
        return convert_to_binary(value);
      case Variant:
        return convert_to_variant(value);
      case Array:
        return convert_to_array(value);
      case Object:
        return convert_to_object(value);
      default:
        return type_.is_temporal() ? convert_to_temporal(value) : std::nullopt;
    }
  }

  /// Applies the length of a text type, or the fractional digits of a time type.
  TypedSql apply_size(const TypedSql& value) const {
    if (type_.length.value_or(default_text_length) < default_text_length &&
        !(value.constant && std::ssize(*value.constant) <= *type_.length)) {
      return expand(fmt::format("case when {}($1) > {} then {} else $1 end",
                                type_.is(Text) ? "length" : "octet_length", *type_.length,
                                render_failure("is too long and would be truncated")),
                    value);
    }
    if ((!type_.is(Time) && !type_.is_timestamp()) || type_.scale >= microsecond_digits) {
      return value;
    }
    const std::string_view instant =
        value.type.is(TimestampTz) ? "struct_extract($1, 'instant')" : "$1";
    std::string truncated =
        fmt::format("{0} - to_microseconds(date_part('microsecond', {0}) % 1{1})", instant,
                    std::string(static_cast<std::size_t>(microsecond_digits - type_.scale), '0'));
    if (value.type.is(TimestampTz)) {
      truncated = fmt::format(
          "case when $1 is not null then struct_pack(instant := {}, "
          "offset_minutes := struct_extract($1, 'offset_minutes')) end",
          truncated);
    }
    return expand_template(truncated, value.type, {value});
  }

 private:
  TypedSql expand(std::string_view duckdb_template, const TypedSql& value) const {
    return expand_template(duckdb_template, type_.is(Number) ? type_ : Type(type_.kind), {value});
  }

  TypedSql convert_to(TypeKind kind, const TypedSql& value) const {
    return cast_value(origin_, value, kind, failure_);
  }

  TypedSql apply_native_cast(const TypedSql& value) const {
    return expand(fmt::format("{}($1 as {})", is_try() ? "try_cast" : "cast",
                              to_lower(render_duckdb_type(type_))),
                  value);
  }

  bool is_try() const { return failure_ == CastFailure::ReturnNull; }

  /// Returns the template of the result for a `$1` that cannot be converted.
  std::string render_failure(std::string_view reason) const {
    return is_try()
               ? "null"
               : fmt::format("error('cannot cast to {}: ''' || cast($1 as varchar) || ''' {}')",
                             render_snowflake_type(type_), reason);
  }

  std::optional<TypedSql> convert_to_boolean(const TypedSql& value) const {
    if (value.type.is(Number)) {
      return expand("$1 <> 0", value);
    }
    if (value.type.is(Float)) {
      return expand(fmt::format("case when not isfinite($1) then {} else $1 <> 0 end",
                                render_failure("is not finite")),
                    value);
    }
    if (!value.type.is(Text) && !value.type.is(Variant)) {
      return std::nullopt;
    }
    return expand(
        fmt::format("case when lower(trim($1)) in ('true', 't', 'yes', 'y', 'on', '1') then true "
                    "when lower(trim($1)) in ('false', 'f', 'no', 'n', 'off', '0') then false "
                    "when $1 is not null then {} end",
                    render_failure("is not recognized")),
        convert_to(Text, value));
  }

  std::optional<TypedSql> convert_to_numeric(const TypedSql& value) const {
    if (value.type.is(Variant)) {
      return convert_to_numeric(expand_template(variant_to_numeric_text, Text, {value}));
    }
    if (value.type.is(Text)) {
      // DuckDB accepts `_` between digits.
      return apply_native_cast(value.constant && !value.constant->contains('_')
                                   ? value
                                   : expand_template("replace($1, '_', '?')", Text, {value}));
    }
    if (!value.type.is_numeric() && !value.type.is(Boolean)) {
      return std::nullopt;
    }
    TypedSql result = apply_native_cast(value);
    if (value.type.is(Number) && type_.is(Number) && value.type.scale == type_.scale &&
        value.type.precision <= type_.precision) {
      result.constant = value.constant;
    }
    return result;
  }

  std::optional<TypedSql> convert_to_text(const TypedSql& value) const {
    switch (value.type.kind) {
      case Boolean:
        return expand("cast($1 as varchar)", value);
      case Number:
        if (value.constant) {
          return make_text_literal(*value.constant);
        }
        // DuckDB omits the 0 before the point if the precision equals the scale.
        return expand(value.type.scale > 0 && value.type.scale == value.type.precision
                          ? R"(regexp_replace(cast($1 as varchar), '^(-?)\.', '\10.'))"
                          : "cast($1 as varchar)",
                      value);
      case Float:
        return expand(float_to_text, value);
      case Binary:
        return expand("hex($1)", value);
      case Variant:
        return expand(variant_to_text, value);
      case Array:
        return expand("cast(to_json($1) as varchar)", value);
      case Object:
        return expand("cast($1 as varchar)", value);
      default:
        return call_function(origin_, "to_char", {value});
    }
  }

  std::optional<TypedSql> convert_to_binary(const TypedSql& value) const {
    if (!value.type.is(Text) && !value.type.is(Variant)) {
      return std::nullopt;
    }
    return expand(fmt::format("case when regexp_full_match($1, '([0-9a-fA-F][0-9a-fA-F])*') then "
                              "unhex($1) when $1 is not null then {} end",
                              render_failure("is not hexadecimal")),
                  convert_to(Text, value));
  }

  std::optional<TypedSql> convert_to_temporal(const TypedSql& value) const {
    if (value.type.is(Text) || value.type.is(Variant)) {
      const std::string name = fmt::format("{}to_{}", is_try() ? "try_" : "",
                                           to_lower(render_snowflake_type(type_.kind)));
      return call_function(origin_, name, {value});
    }
    if (value.type.is(Number) && type_.is_timestamp()) {
      TypedSql utc = expand_template(
          "make_timestamp(cast(trunc(cast($1 as decimal(38,9)) * 1000000) as bigint))",
          TimestampNtz, {value});
      return type_.is(TimestampNtz) ? utc
                                    : convert_to(type_.kind, expand_template("timezone('UTC', $1)",
                                                                             TimestampLtz, {utc}));
    }
    if (!value.type.is_timestamp() && !(value.type.is(Date) && type_.is_timestamp())) {
      return std::nullopt;
    }
    if (type_.is(TimestampTz)) {
      return expand(ltz_to_tz, convert_to(TimestampLtz, value));
    }
    if (value.type.is(TimestampTz)) {
      return type_.is(TimestampLtz)
                 ? expand("struct_extract($1, 'instant')", value)
                 : convert_to(type_.kind, expand_template(tz_to_ntz, TimestampNtz, {value}));
    }
    return apply_native_cast(type_.is(Time) ? convert_to(TimestampNtz, value) : value);
  }

  std::optional<TypedSql> convert_to_variant(const TypedSql& value) const {
    if (value.type.is(Object)) {
      return expand("$1", value);
    }
    if (value.type.is(Number) && value.type.scale > 0) {
      return expand(R"(cast(regexp_replace($1, '\.?0+$', '') as json))", convert_to(Text, value));
    }
    if (value.type.is_timestamp()) {
      const TypedSql format = make_text_literal(
          fmt::format("YYYY-MM-DD HH24:MI:SS.FF6{}", value.type.is(TimestampNtz) ? "" : " TZHTZM"));
      return expand(R"(to_json(regexp_replace($1, '(\.\d\d\d)000', '\1')))",
                    call_function(origin_, "to_char", {value, format}));
    }
    if (value.type.is(Float)) {  // Variants are compared as text, and 5.0 must equal 5.
      return expand(R"(cast(regexp_replace(to_json($1), '\.0$', '') as json))", value);
    }
    const bool is_stored_as_text = value.type.is_temporal() || value.type.is(Binary);
    return expand("to_json($1)", is_stored_as_text ? convert_to(Text, value) : value);
  }

  std::optional<TypedSql> convert_to_array(const TypedSql& value) const {
    return expand(variant_to_array, convert_to(Variant, value));
  }

  std::optional<TypedSql> convert_to_object(const TypedSql& value) const {
    if (!value.type.is(Variant)) {
      return std::nullopt;
    }
    return expand(fmt::format("case when json_type($1) = 'OBJECT' then $1 "
                              "when json_type($1) <> 'NULL' then {} end",
                              render_failure("is not an object")),
                  value);
  }

  const Origin& origin_;
  Type type_;
  CastFailure failure_;
};

/// Returns the number that a text constant represents, or nullopt.
std::optional<TypedSql> parse_numeric_text(const TypedSql& value) {
  return value.type.is(Text) && value.constant
             ? parse_number_literal(trim_whitespace(*value.constant))
             : std::nullopt;
}

}  // namespace

TypedSql cast_value(const Origin& origin, const TypedSql& value, const Type& type,
                    CastFailure failure) {
  if (type.is(Unknown) || type.is(Null)) {
    return value;
  }
  const Cast cast(origin, type, failure);
  if (const std::optional<TypedSql> result = cast.convert_value(value)) {
    return cast.apply_size(*result);
  }
  return origin.reject_invalid(
      "invalid cast", fmt::format("cannot cast {} to {}", render_snowflake_type(value.type),
                                  render_snowflake_type(type)));
}

TypedSql coerce_value(const Origin& origin, const TypedSql& value, const Type& type) {
  if (value.type.kind == type.kind && (!type.is(Number) || value.type.scale == type.scale)) {
    return value;
  }
  return cast_value(origin, value, type);
}

TypedSql coerce_to_integer(const Origin& origin, const TypedSql& value) {
  TypedSql number = parse_numeric_text(value).value_or(value);
  if (const std::optional<std::int64_t> constant = get_integer_constant(number)) {
    return make_integer_literal(*constant);
  }
  if (!number.type.is(Number) && !number.type.is(Null)) {
    number = cast_value(origin, number, Number);
  }
  return expand_template("cast($1 as bigint)", Type::make_number(bigint_digits + 1), {number});
}

TypedSql coerce_to_number(const Origin& origin, const TypedSql& value) {
  TypedSql number = parse_numeric_text(value).value_or(value);
  if (number.type.is(Number)) {
    return number;
  }
  if (value.type.is(Null) || value.type.is(Boolean)) {
    return cast_value(origin, value, Type::make_number(1));
  }
  return cast_value(origin, value, Type::make_number(max_precision, coerced_text_scale));
}

Type infer_common_type(const Origin& origin, std::span<const TypedSql> values) {
  const auto has_kind = [&](TypeKind kind) {
    return std::ranges::any_of(values, [&](const TypedSql& value) { return value.type.is(kind); });
  };
  if (has_kind(Unknown)) {
    origin.require_type();
    return Unknown;
  }
  const bool has_number = has_kind(Number);
  Type common = Null;
  for (const TypedSql& value : values) {
    const std::optional<TypedSql> number = has_number ? parse_numeric_text(value) : std::nullopt;
    const std::optional<Type> next = find_common_type(common, number ? number->type : value.type);
    if (!next) {
      return origin
          .reject_invalid("incompatible types", fmt::format("types {} and {} are incompatible",
                                                            render_snowflake_type(common),
                                                            render_snowflake_type(value.type)))
          .type;
    }
    common = *next;
  }
  return common;
}

Type unify_values(const Origin& origin, std::span<TypedSql> values) {
  const Type common = infer_common_type(origin, values);
  for (TypedSql& value : values) {
    value = coerce_value(origin, value, common);
  }
  return common;
}

std::optional<int> get_coercion_cost(TypeKind from, TypeKind to) {
  if (from == to || from == Null || from == Unknown) {
    return 0;
  }
  const Type source(from);
  const Type target(to);
  const bool is_widening = (from == Number && to == Float) || (from == Object && to == Variant) ||
                           (from == Array && to == Variant) ||
                           ((from == Date || source.is_timestamp()) && target.is_timestamp());
  if (is_widening) {
    return 1;
  }
  const bool is_coercible =
      from == Variant || (from == Text && to != Binary && !target.is_semi_structured()) ||
      (to == Text && from != Binary && !source.is_semi_structured()) ||
      (source.is_numeric() && (to == Boolean || to == Number || to == Variant)) ||
      (from == Boolean && to == Variant) || (source.is_timestamp() && target.is_temporal());
  if (is_coercible) {
    return 2;
  }
  // Snowflake requires most of these casts to be explicit. They have the same value when implicit.
  const bool is_castable =
      to == Text || to == Variant || (from == Boolean && target.is_numeric()) ||
      (from == Number && target.is_timestamp()) || (from == Text && to == Binary);
  return is_castable ? std::optional(4) : std::nullopt;
}

}  // namespace drumlin::translation

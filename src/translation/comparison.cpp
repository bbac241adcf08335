#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "translation/casts.h"
#include "translation/operators.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum TypeKind;

/// The digits that a DOUBLE represents exactly.
constexpr int float_digits = 15;
/// The minimum scale at which a variant is compared with a Number of more than `float_digits`.
constexpr int variant_comparison_scale = 9;

/// Orders booleans, numbers, strings, objects, arrays and the JSON null, each by value.
constexpr std::string_view variant_sort_key =
    "case when $1 is not null then struct_pack("
    "kind := case json_type($1) when 'BOOLEAN' then 0 when 'VARCHAR' then 2 when 'OBJECT' then 3 "
    "when 'ARRAY' then 4 when 'NULL' then 5 else 1 end, "
    "approximate := try_cast(cast($1 as varchar) as double), "
    "exact := try_cast(cast($1 as varchar) as hugeint), "
    "text := case when json_type($1) not in ('BIGINT', 'UBIGINT', 'DOUBLE') "
    "then json_extract_string($1, '$') end) end";

bool is_equality_operator(std::string_view symbol) {
  return !symbol.starts_with('>') && symbol != "<" && symbol != "<=";
}

/// If `values` are variants and scalars, converts the variants to the type of the scalars.
void convert_variants_to_scalars(const Origin& origin, std::span<TypedSql> values) {
  const auto is_variant = [](const TypedSql& value) { return value.type.is(Variant); };
  if (std::ranges::none_of(values, is_variant)) {
    return;
  }
  Type scalar = Null;
  for (const TypedSql& value : values) {
    if (!is_variant(value)) {
      scalar = find_common_type(scalar, value.type).value_or(scalar);
    }
  }
  if (scalar.is(Number)) {
    scalar =
        scalar.precision <= float_digits
            ? Type(Float)
            : Type::make_number(max_precision, std::max(scalar.scale, variant_comparison_scale));
  }
  for (TypedSql& value : values) {
    if (is_variant(value) && !scalar.is_semi_structured()) {
      value = cast_value(origin, value, scalar);
    }
  }
}

}  // namespace

bool is_comparison_operator(std::string_view symbol) {
  constexpr auto symbols = std::to_array<std::string_view>(
      {"=", "<>", "<", "<=", ">", ">=", "is distinct from", "is not distinct from"});
  return std::ranges::contains(symbols, symbol);
}

void make_comparable(const Origin& origin, std::string_view symbol, std::span<TypedSql> values) {
  convert_variants_to_scalars(origin, values);
  Type common = infer_common_type(origin, values);
  if (common.is(TimestampTz)) {
    common = TimestampLtz;
  }
  for (TypedSql& value : values) {
    // DuckDB compares two exact numbers without rounding, but may round the items of a list.
    const bool is_comparable = value.type.is(Number) && common.is(Number) && values.size() == 2;
    if (!is_comparable) {
      value = coerce_value(origin, value, common);
    }
    if (!is_equality_operator(symbol)) {
      value = make_sort_key(value);
    }
  }
}

TypedSql apply_comparison(const Origin& origin, std::string_view symbol, const TypedSql& left,
                          const TypedSql& right) {
  std::array operands{left, right};
  make_comparable(origin, symbol, operands);
  return combine_values(fmt::format("({} {} {})", operands[0].sql, symbol, operands[1].sql),
                        Boolean, operands);
}

TypedSql make_sort_key(const TypedSql& value) {
  if (value.type.is(Variant)) {
    return expand_template(variant_sort_key, Variant, {value});
  }
  if (value.type.is(Array)) {
    const TypedSql key = make_sort_key({.sql = "_element", .type = Variant});
    return expand_template(fmt::format("list_transform($1, lambda _element: {})", key.sql), Array,
                           {value});
  }
  return make_equality_key(value);
}

TypedSql make_equality_key(const TypedSql& value) {
  return value.type.is(TimestampTz)
             ? expand_template("struct_extract($1, 'instant')", TimestampLtz, {value})
             : value;
}

}  // namespace drumlin::translation

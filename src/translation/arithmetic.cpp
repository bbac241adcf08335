#include <fmt/format.h>

#include <algorithm>

#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum TypeKind;

/// The number of digits that always fit in 64 bits, and in 32 bits.
constexpr int bigint_digits = 18;
constexpr int integer_digits = 9;
/// The scale above which multiplication and division add no fractional digits.
constexpr int max_derived_scale = 12;
constexpr int division_scale_increment = 6;
/// An intermediate result that leaves fewer integer digits than this is computed in parts.
constexpr int min_product_digits = 14;
constexpr int min_dividend_digits = 24;

int get_leading_digits(const Type& type) { return type.precision - type.scale; }

std::string render_power_of_ten(int exponent) {
  const std::string zeros(static_cast<std::size_t>(exponent < 0 ? -exponent - 1 : exponent), '0');
  return exponent < 0 ? "0." + zeros + '1' : '1' + zeros;
}

/// Applies `symbol` to two Numbers, with a result type of at least `precision` digits. DuckDB
/// computes in the wider type of the operands, so one of them is widened.
TypedSql apply_widened(char symbol, TypedSql left, TypedSql right, int precision, int scale) {
  TypedSql& shorter = left.sql.size() < right.sql.size() ? left : right;
  if (precision > bigint_digits) {
    shorter.sql = fmt::format("cast({} as decimal(38,{}))", shorter.sql, shorter.type.scale);
  } else if (scale == 0 && !(left.constant && right.constant && precision <= integer_digits)) {
    shorter.sql = fmt::format("cast({} as bigint)", shorter.sql);
  }
  return {.sql = fmt::format("({} {} {})", left.sql, symbol, right.sql),
          .type = Type::make_number(precision, scale),
          .is_volatile = left.is_volatile || right.is_volatile};
}

TypedSql add_numbers(char symbol, const TypedSql& left, const TypedSql& right) {
  const int scale = std::max(left.type.scale, right.type.scale);
  const int leading = std::max(get_leading_digits(left.type), get_leading_digits(right.type)) + 1;
  return apply_widened(symbol, left, right, leading + scale, scale);
}

TypedSql multiply_numbers(const Origin& origin, const TypedSql& left, const TypedSql& right) {
  const int exact_scale = left.type.scale + right.type.scale;
  const int scale =
      std::min(exact_scale, std::max({left.type.scale, right.type.scale, max_derived_scale}));
  const int leading = get_leading_digits(left.type) + get_leading_digits(right.type);
  if (scale == exact_scale) {
    return apply_widened('*', left, right, leading + scale, scale);
  }
  const Type type = Type::make_number(leading + scale, scale);
  if (exact_scale > max_precision) {
    return origin.reject_unsupported("operator *", "the operands' scales add up to more than 38");
  }
  if (exact_scale + std::min(leading, min_product_digits) <= max_precision) {
    return cast_value(origin, apply_widened('*', left, right, leading + exact_scale, exact_scale),
                      type);
  }
  // Only the product of the fractions needs `exact_scale`. All terms have the same sign, so
  // rounding that term rounds the sum.
  const std::string fraction =
      fmt::format("cast($1 - trunc($1) as decimal(38,{}))", left.type.scale);
  return expand_template(
      fmt::format("cast(cast(trunc($1) as decimal(38,0)) * $2 + {0} * trunc($2) + "
                  "cast({0} * ($2 - trunc($2)) as decimal(38,{1})) as decimal(38,{1}))",
                  fraction, scale),
      type, {left, right});
}

/// Returns the template of `$1 / $2` that computes one digit at a time, for any dividend.
std::string render_long_division(const Type& left, const Type& right, int scale) {
  const auto render_digits = [](std::string_view value) {
    return fmt::format("cast(replace(cast(abs({}) as varchar), '.', '') as hugeint)", value);
  };
  return fmt::format(
      "invoke(lambda _n, _d: invoke(lambda _s: cast(_s[1] + cast(_s[2] >= _d - _s[2] as integer) "
      "as decimal(38,0)), list_reduce(list_resize([[_n // _d, _n % _d]], {}), "
      "lambda _s, _unused: [_s[1] * 10 + _s[2] * 10 // _d, _s[2] * 10 % _d])), {}, {}) "
      "* (sign($1) * sign($2) * {})",
      scale - left.scale + right.scale + 1, render_digits("$1"), render_digits("$2"),
      render_power_of_ten(-scale));
}

TypedSql divide_numbers(const TypedSql& left, const TypedSql& right) {
  const int scale = std::max(
      left.type.scale, std::min(left.type.scale + division_scale_increment, max_derived_scale));
  const int leading = get_leading_digits(left.type);
  const Type type = Type::make_number(leading + right.type.scale + scale, scale);
  // `decimal_division` rounds half to even. Moving the dividend away from zero by one unit at
  // `dividend_scale` changes the result only for a tie, which then rounds away from zero.
  const int dividend_scale = scale + right.type.scale + 1;
  const int available_digits = max_precision - dividend_scale;
  if (available_digits < 1) {
    return expand_template(render_long_division(left.type, right.type, scale), type, {left, right});
  }
  const std::string quotient = fmt::format(
      "decimal_division(cast(cast($1 as decimal({0},{1})) + sign($1) * {2} as decimal({0},{1})), "
      "$2, {3})",
      std::min(leading + dividend_scale, max_precision), dividend_scale,
      render_power_of_ten(-dividend_scale), scale);
  if (available_digits >= std::min(leading, min_dividend_digits)) {
    return expand_template(quotient, type, {left, right});
  }
  return expand_template(fmt::format("case when abs($1) < {} then {} else {} end",
                                     render_power_of_ten(available_digits), quotient,
                                     render_long_division(left.type, right.type, scale)),
                         type, {left, right});
}

TypedSql compute_remainder(const Origin& origin, const TypedSql& left, const TypedSql& right) {
  const Type type = *find_common_type(left.type, right.type);
  if (type.scale == 0) {
    return expand_template("$1 % $2", type, {left, right});
  }
  // DuckDB returns a DOUBLE if the common type of the operands exceeds 38 digits.
  return expand_template("$1 % $2", type,
                         {cast_value(origin, left, type), cast_value(origin, right, type)});
}

TypedSql apply_to_floats(const Origin& origin, char symbol, const TypedSql& left,
                         const TypedSql& right) {
  const std::vector operands{coerce_value(origin, left, Float), coerce_value(origin, right, Float)};
  const bool may_divide_by_zero = (symbol == '/' || symbol == '%') &&
                                  !(right.type.is(Number) && right.constant.value_or("0") != "0");
  return expand_template(
      may_divide_by_zero
          ? fmt::format("case when $2 = 0 and $1 is not null then error('Division by zero') "
                        "else $1 {} $2 end",
                        symbol)
          : fmt::format("$1 {} $2", symbol),
      Float, operands);
}

std::optional<TypedSql> apply_to_dates(const Origin& origin, char symbol, const TypedSql& left,
                                       const TypedSql& right) {
  const auto is_date_operand = [](const Type& type) { return type.is(Date) || type.is(Text); };
  if (symbol == '-' && is_date_operand(left.type) && is_date_operand(right.type)) {
    return expand_template("$1 - $2", Type::make_number(integer_digits),
                           {coerce_value(origin, left, Date), coerce_value(origin, right, Date)});
  }
  const bool is_date_first = left.type.is(Date);
  const TypedSql& days = is_date_first ? right : left;
  const bool has_date =
      (symbol == '+' && right.type.is(Date)) || ((symbol == '+' || symbol == '-') && is_date_first);
  if (!has_date || days.type.is_temporal()) {
    return std::nullopt;
  }
  return expand_template(fmt::format("$1 {} cast($2 as integer)", symbol), Date,
                         {is_date_first ? left : right, coerce_to_integer(origin, days)});
}

bool is_arithmetic_operand(const Type& type) {
  return type.is_numeric() || type.is(Text) || type.is(Variant) || type.is(Null);
}

}  // namespace

TypedSql apply_arithmetic(const Origin& origin, char symbol, const TypedSql& left,
                          const TypedSql& right) {
  if (left.type.is(Unknown) || right.type.is(Unknown)) {
    origin.require_type();
    return expand_template(fmt::format("$1 {} $2", symbol), Unknown, {left, right});
  }
  if (left.type.is(Date) || right.type.is(Date)) {
    if (std::optional<TypedSql> result = apply_to_dates(origin, symbol, left, right)) {
      return std::move(*result);
    }
  }
  if (!is_arithmetic_operand(left.type) || !is_arithmetic_operand(right.type)) {
    return origin.reject_unsupported(
        fmt::format("operator {}", symbol),
        fmt::format("no translation for the operand types {} and {}",
                    render_snowflake_type(left.type), render_snowflake_type(right.type)));
  }
  const auto is_approximate = [](const Type& type) { return type.is(Float) || type.is(Variant); };
  if (is_approximate(left.type) || is_approximate(right.type)) {
    return apply_to_floats(origin, symbol, left, right);
  }
  const TypedSql left_number = coerce_to_number(origin, left);
  const TypedSql right_number = coerce_to_number(origin, right);
  switch (symbol) {
    case '*':
      return multiply_numbers(origin, left_number, right_number);
    case '/':
      return divide_numbers(left_number, right_number);
    case '%':
      return compute_remainder(origin, left_number, right_number);
    default:
      return add_numbers(symbol, left_number, right_number);
  }
}

TypedSql apply_sign(const Origin& origin, char symbol, const TypedSql& operand) {
  TypedSql number = operand;
  if (operand.type.is(Unknown)) {
    origin.require_type();
  } else if (!is_arithmetic_operand(operand.type)) {
    return origin.reject_invalid(fmt::format("operator {}", symbol),
                                 fmt::format("the operand of prefix {} cannot be a {}", symbol,
                                             render_snowflake_type(operand.type)));
  } else if (operand.type.is(Float) || operand.type.is(Variant)) {
    number = coerce_value(origin, operand, Float);
  } else {
    number = coerce_to_number(origin, operand);
  }
  if (symbol == '+') {
    return number;
  }
  if (number.constant && !number.sql.starts_with("cast")) {
    const std::string& text = *number.constant;
    return *parse_number_literal(text.starts_with('-') ? text.substr(1) : '-' + text);
  }
  return expand_template("-$1", number.type, {number});
}

TypedSql apply_operator(const Origin& origin, std::string_view symbol, const TypedSql& left,
                        const TypedSql& right) {
  if (symbol == "[]") {
    return access_elements(origin, left, std::span(&right, 1));
  }
  if (is_comparison_operator(symbol)) {
    return apply_comparison(origin, symbol, left, right);
  }
  if (symbol.size() == 1 && std::string_view("+-*/%").contains(symbol)) {
    return apply_arithmetic(origin, symbol.front(), left, right);
  }
  return origin.reject_unsupported(fmt::format("operator {}", symbol));
}

}  // namespace drumlin::translation

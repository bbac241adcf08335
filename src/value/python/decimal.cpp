#include "value/python/decimal.h"

#include <cmath>

#include "common/text.h"
#include "common/text_cursor.h"
#include "value/operations.h"
#include "value/python/errors.h"
#include "value/python/integer.h"
#include "value/python/named_tuple.h"
#include "value/python/python_library.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

using enum Operator;

/// The number of significant digits in arithmetic results, as in Python's default context.
constexpr std::int64_t precision = 28;
constexpr std::int64_t max_exponent = 999'999;

Value scale_by_power_of_ten(const Value& integer, std::int64_t zero_count) {
  return apply_integer_operator(Multiply, integer, apply_integer_operator(Power, 10, zero_count));
}

Decimal from_integer(const Value& integer, std::int64_t exponent) {
  return {compare_integers(integer, 0) < 0, compute_absolute_value(integer), exponent};
}

Decimal from_float(double number) {
  int binary_exponent = 0;
  auto mantissa =
      static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(number), &binary_exponent), 53));
  for (binary_exponent -= 53; binary_exponent < 0 && mantissa % 2 == 0; ++binary_exponent) {
    mantissa /= 2;
  }
  const Value factor =
      apply_integer_operator(Power, binary_exponent < 0 ? 5 : 2, std::abs(binary_exponent));
  return {std::signbit(number), apply_integer_operator(Multiply, mantissa, factor),
          std::min(binary_exponent, 0)};
}

/// Removes zeros from the end of the coefficient while the exponent is below `limit`.
Decimal strip_trailing_zeros(Decimal number, std::int64_t limit) {
  while (number.exponent < limit &&
         !apply_integer_operator(Modulo, number.coefficient, 10).is_truthy()) {
    number.coefficient = apply_integer_operator(FloorDivide, number.coefficient, 10);
    ++number.exponent;
  }
  return number;
}

Decimal add_decimals(const Decimal& left, const Decimal& right) {
  const std::int64_t exponent = std::min(left.exponent, right.exponent);
  Decimal sum = from_integer(
      apply_integer_operator(Add, left.with_exponent(exponent).get_signed_coefficient(),
                             right.with_exponent(exponent).get_signed_coefficient()),
      exponent);
  sum.negative = sum.negative || (left.negative && right.negative);
  return sum;
}

Decimal divide_decimals(const Decimal& left, const Decimal& right) {
  const std::int64_t ideal_exponent = left.exponent - right.exponent;
  const std::int64_t extra_digits = precision + 2 + right.get_adjusted_exponent() - right.exponent;
  const Value dividend = scale_by_power_of_ten(left.coefficient, extra_digits);
  Decimal quotient{left.negative != right.negative,
                   apply_integer_operator(FloorDivide, dividend, right.coefficient),
                   ideal_exponent - extra_digits};
  if (!apply_integer_operator(Modulo, dividend, right.coefficient).is_truthy()) {
    return strip_trailing_zeros(quotient, ideal_exponent);
  }
  // Append a sticky digit of 1 for the nonzero remainder, so that rounding does not see a tie.
  quotient.coefficient =
      apply_integer_operator(Add, scale_by_power_of_ten(quotient.coefficient, 1), 1);
  --quotient.exponent;
  return quotient;
}

/// Unlike ints, decimals divide toward zero.
Decimal divide_decimals_truncating(Operator operation, const Decimal& left, const Decimal& right) {
  const std::int64_t exponent = std::min(left.exponent, right.exponent);
  const Value result = apply_integer_operator(operation, left.with_exponent(exponent).coefficient,
                                              right.with_exponent(exponent).coefficient);
  return operation == Modulo ? Decimal{left.negative, result, exponent}
                             : Decimal{left.negative != right.negative, result, 0};
}

Decimal apply_decimal_operator(Operator operation, const Decimal& left, const Decimal& right);

Decimal compute_decimal_power(const Decimal& base, const Decimal& exponent) {
  const Decimal integral_exponent = exponent.with_exponent(0);
  if (integral_exponent <=> exponent != 0) {
    throw_error("a Decimal can only be raised to a whole power; convert it with the float filter");
  }
  const std::int64_t exponent_value = integral_exponent.coefficient.as_int();
  Decimal result{base.negative && exponent_value % 2 != 0,
                 apply_integer_operator(Power, base.coefficient, exponent_value)};
  const std::int64_t base_exponent = base.coefficient.is_truthy() ? base.exponent : 0;
  if (__builtin_mul_overflow(base_exponent, exponent_value, &result.exponent) ||
      std::abs(result.exponent) > max_exponent) {
    throw_error("the Decimal is out of range");
  }
  return integral_exponent.negative ? apply_decimal_operator(Divide, {.coefficient = 1}, result)
                                    : result;
}

Decimal apply_decimal_operator(Operator operation, const Decimal& left, const Decimal& right) {
  switch (operation) {
    case Add:
      return add_decimals(left, right);
    case Subtract:
      return add_decimals(left, {!right.negative, right.coefficient, right.exponent});
    case Multiply:
      return {left.negative != right.negative,
              apply_integer_operator(Multiply, left.coefficient, right.coefficient),
              left.exponent + right.exponent};
    case Power:
      return compute_decimal_power(left, right);
    default:
      if (!right.coefficient.is_truthy()) {
        throw_error("division by zero");
      }
      return operation == Divide ? divide_decimals(left, right)
                                 : divide_decimals_truncating(operation, left, right);
  }
}

Rounding parse_rounding_mode(const Value& name) {
  if (!name.has_value()) {
    return Rounding::HalfEven;
  }
  using enum Rounding;
  for (const auto& [mode_name, rounding] : {std::pair{"ROUND_HALF_EVEN", HalfEven},
                                            {"ROUND_HALF_UP", HalfUp},
                                            {"ROUND_DOWN", TowardZero},
                                            {"ROUND_FLOOR", Floor},
                                            {"ROUND_CEILING", Ceiling}}) {
    if (name.as_string() == mode_name) {
      return rounding;
    }
  }
  throw_error("the rounding {} is not supported", name.to_repr());
}

class DecimalObject final : public Object {
 public:
  explicit DecimalObject(Decimal finite) : number(std::move(finite)) {}
  explicit DecimalObject(double infinity_or_nan) : special_(infinity_or_nan) {}

  std::string_view get_type_name() const override { return "Decimal"; }
  std::string to_repr() override { return fmt::format("Decimal('{}')", to_str()); }
  std::string to_str() override {
    if (!number) {
      return std::isnan(special_) ? "NaN" : special_ < 0 ? "-Infinity" : "Infinity";
    }
    return (number->negative ? "-" : "") + number->to_unsigned_string();
  }
  bool is_truthy() override { return !number || number->coefficient.is_truthy(); }
  std::optional<double> to_float() override { return parse_float(to_str()); }
  bool is_equal_to(const Value& other) override {
    return is_number(other) && drumlin::compare_values(Value(this), other) == 0;
  }
  std::size_t compute_hash() override {
    const Value approximate = *to_float();
    return (std::abs(approximate.as_float()) < 0x1p63 && is_equal_to(to_integer(Value(this)))
                ? to_integer(Value(this))
                : approximate)
        .compute_hash();
  }

  Value apply_operator(Operator operation, const Value& other, bool reversed) override {
    if (!is_integer(other) && !is_decimal(other)) {
      return {};
    }
    const Value left = reversed ? other : Value(this);
    const Value right = reversed ? Value(this) : other;
    const std::optional<Decimal> a = Decimal::from_value(left);
    const std::optional<Decimal> b = Decimal::from_value(right);
    if (!a || !b) {
      return make_decimal(
          drumlin::apply_operator(operation, left.as_float(), right.as_float()).to_str());
    }
    return apply_decimal_operator(operation, *a, *b).with_precision(precision).to_value();
  }

  Value get_attribute(std::string_view name) override {
    Value result = evaluate_nullary_method(name);
    if (result.has_value()) {
      return make_function([result](const Arguments&) { return result; });
    }
    if (name == "quantize" && number) {
      return make_bound_method([this](const Arguments& arguments) {
        const auto [exponent_source, rounding] =
            arguments.bind_parameters("quantize", {"exp", "rounding"}, 1);
        const std::optional<Decimal> exponent_decimal =
            exponent_source.is_float() ? std::nullopt : Decimal::from_value(exponent_source);
        if (!exponent_decimal) {
          throw_error("conversion from {} to Decimal is not supported",
                      exponent_source.get_type_name());
        }
        return number->with_exponent(exponent_decimal->exponent, parse_rounding_mode(rounding))
            .to_value();
      });
    }
    if ((name == "to_integral_value" || name == "to_integral") && number) {
      return make_bound_method([this](const Arguments& arguments) {
        const auto [rounding] = arguments.bind_parameters("to_integral_value", {"rounding"}, 0);
        const std::int64_t exponent = std::max<std::int64_t>(number->exponent, 0);
        return number->with_exponent(exponent, parse_rounding_mode(rounding)).to_value();
      });
    }
    return {};
  }

  const std::optional<Decimal> number;

 private:
  /// Returns the result of the parameterless method `name`, or undefined if there is no such
  /// method.
  Value evaluate_nullary_method(std::string_view name) {
    if (name == "is_nan" || name == "is_infinite") {
      return !number && std::isnan(special_) == (name == "is_nan");
    }
    if (name == "is_finite") {
      return number.has_value();
    }
    if (name == "is_zero") {
      return !is_truthy();
    }
    if (name == "is_signed") {
      return to_str().starts_with('-');
    }
    if (name == "copy_abs") {
      return compute_absolute_value(Value(this));
    }
    return number ? evaluate_finite_nullary_method(name) : Value();
  }

  Value evaluate_finite_nullary_method(std::string_view name) {
    if (name == "adjusted") {
      return number->get_adjusted_exponent();
    }
    if (name == "normalize") {
      const Decimal rounded = number->with_precision(precision);
      return (is_truthy() ? strip_trailing_zeros(rounded, INT64_MAX) : rounded.with_exponent(0))
          .to_value();
    }
    if (name == "as_tuple") {
      List digits;
      for (const char digit : format_integer_digits(number->coefficient)) {
        digits.emplace_back(digit - '0');
      }
      return make_named_tuple("DecimalTuple", {{"sign", number->negative ? 1 : 0},
                                               {"digits", Value::make_tuple(std::move(digits))},
                                               {"exponent", number->exponent}});
    }
    return {};
  }

  double special_ = 0;
};

/// Whether to increment `quotient`, given the `remainder` of the division by `unit`.
bool should_round_away_from_zero(Rounding rounding, bool negative, const Value& quotient,
                                 const Value& remainder, const Value& unit) {
  const auto half_comparison =
      compare_integers(apply_integer_operator(Multiply, remainder, 2), unit);
  switch (rounding) {
    case Rounding::TowardZero:
      return false;
    case Rounding::Floor:
    case Rounding::Ceiling:
      return remainder.is_truthy() && negative == (rounding == Rounding::Floor);
    case Rounding::HalfUp:
      return half_comparison >= 0;
    case Rounding::HalfEven:
      return half_comparison > 0 ||
             (half_comparison == 0 && apply_integer_operator(Modulo, quotient, 2).is_truthy());
  }
  std::unreachable();
}

}  // namespace

std::optional<Decimal> Decimal::from_value(const Value& number) {
  if (is_integer(number)) {
    return from_integer(number, 0);
  }
  if (number.is_float() && std::isfinite(number.as_float())) {
    return from_float(number.as_float());
  }
  const auto* object = number.get_if<DecimalObject>();
  return object != nullptr ? object->number : std::nullopt;
}

Decimal Decimal::with_exponent(std::int64_t target_exponent, Rounding rounding) const {
  if (target_exponent <= exponent) {
    return {negative, scale_by_power_of_ten(coefficient, exponent - target_exponent),
            target_exponent};
  }
  const Value unit =
      scale_by_power_of_ten(1, std::min(target_exponent, get_adjusted_exponent() + 2) - exponent);
  const Value quotient = apply_integer_operator(FloorDivide, coefficient, unit);
  const Value remainder = apply_integer_operator(Modulo, coefficient, unit);
  return {negative,
          apply_integer_operator(
              Add, quotient,
              should_round_away_from_zero(rounding, negative, quotient, remainder, unit)),
          target_exponent};
}

Decimal Decimal::with_precision(std::int64_t digits) const {
  const std::int64_t target_exponent = get_adjusted_exponent() + 1 - digits;
  // Rounding up can add a digit (99.9 to 100), which the recursive call removes.
  return target_exponent > exponent ? with_exponent(target_exponent).with_precision(digits) : *this;
}

std::int64_t Decimal::get_adjusted_exponent() const {
  return exponent + std::ssize(format_integer_digits(coefficient)) - 1;
}

Value Decimal::get_signed_coefficient() const {
  return apply_integer_operator(Multiply, coefficient, negative ? -1 : 1);
}

std::string Decimal::to_positional_string() const {
  std::string digits = format_integer_digits(coefficient);
  if (exponent >= 0) {
    return coefficient.is_truthy() ? digits + repeat_text("0", exponent) : digits;
  }
  digits.insert(0, repeat_text("0", 1 - exponent - std::ssize(digits)));
  return digits.insert(std::ssize(digits) + exponent, ".");
}

std::string Decimal::to_unsigned_string() const {
  const std::int64_t first = get_adjusted_exponent();
  if (exponent <= 0 && first >= -6) {
    return to_positional_string();
  }
  return fmt::format("{}E{:+}",
                     Decimal{false, coefficient, exponent - first}.to_positional_string(), first);
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  const Decimal difference = apply_decimal_operator(Subtract, *this, other);
  return compare_integers(difference.get_signed_coefficient(), 0);
}

Value Decimal::to_value() const {
  if (std::abs(exponent) > max_exponent) {
    throw_error("the Decimal is out of range");
  }
  return make_object<DecimalObject>(*this);
}

bool is_decimal(const Value& value) { return value.get_if<DecimalObject>() != nullptr; }

Value make_decimal(std::string_view digits) {
  const std::optional<double> approximate = parse_float(digits);
  if (!approximate) {
    throw_error("{} is not a decimal number", quote_text(digits));
  }
  const std::string text = replace_substrings(strip_text(digits), "_", "");
  TextCursor cursor(text);
  const bool negative = cursor.consume_one_of("+-") == '-';
  std::string coefficient(cursor.consume_while(TextCursor::decimal_digits));
  cursor.consume_prefix(".");
  const std::string_view fraction = cursor.consume_while(TextCursor::decimal_digits);
  coefficient += fraction;
  if (coefficient.empty()) {
    return make_object<DecimalObject>(*approximate);
  }
  const std::int64_t explicit_exponent =
      cursor.is_at_end() ? 0 : make_integer(cursor.get_remaining_text().substr(1)).as_int();
  const std::int64_t exponent =
      std::max(explicit_exponent, -2 * max_exponent) - std::ssize(fraction);
  return Decimal{negative, make_integer(coefficient), exponent}.to_value();
}

}  // namespace drumlin

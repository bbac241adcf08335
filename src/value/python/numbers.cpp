#include "value/python/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "common/text_cursor.h"
#include "value/operations.h"
#include "value/python/decimal.h"
#include "value/python/errors.h"
#include "value/python/integer.h"
#include "value/python/methods.h"
#include "value/python/python_library.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

Decimal to_exact_decimal(const Value& number) {
  const std::optional<Decimal> exact = Decimal::from_value(number);
  if (!exact) {
    throw_error("cannot convert {} to an integer", format_float_repr(number.as_float()));
  }
  return *exact;
}

Value call_as_integer_ratio_method(const Value& self, const Arguments& /*arguments*/) {
  to_exact_decimal(self);
  Value numerator = self;
  Value denominator = 1;
  while (numerator != to_integer(numerator)) {
    numerator = numerator.as_float() * 2;
    denominator = apply_integer_operator(Operator::Multiply, denominator, 2);
  }
  return Value::make_tuple({to_integer(numerator), denominator});
}

constexpr Method integer_table[] = {
    {"as_integer_ratio", call_as_integer_ratio_method},
    {"bit_count", call_without_arguments<[](const Value& self) {
       return std::ranges::count(format_integer_digits(self, 2), '1');
     }>},
    {"bit_length", call_without_arguments<[](const Value& self) {
       return self.is_truthy() ? format_integer_digits(self, 2).size() : 0;
     }>},
    {"conjugate", call_without_arguments<[](const Value& self) { return to_integer(self); }>},
    {"is_integer", call_without_arguments<[](const Value&) { return true; }>},
};

constexpr Method float_table[] = {
    {"as_integer_ratio", call_as_integer_ratio_method},
    {"conjugate", call_without_arguments<[](const Value& self) { return self; }>},
    {"hex", call_without_arguments<[](const Value& self) {
       return fmt::format("{:.{}a}", self.as_float(), self.is_truthy() ? 13 : 1);
     }>},
    {"is_integer", call_without_arguments<[](const Value& self) {
       return std::fmod(self.as_float(), 1.0) == 0;
     }>},
};

}  // namespace

std::span<const Method> get_integer_methods() { return integer_table; }
std::span<const Method> get_float_methods() { return float_table; }

std::optional<double> parse_float(std::string_view text) {
  text = strip_text(text);
  std::string normalized;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool between_digits = text[i] == '_' && i > 0 &&
                                TextCursor(text.substr(i - 1)).is_at_digit() &&
                                TextCursor(text.substr(i + 1)).is_at_digit();
    const bool is_plus_sign = i == 0 && text[i] == '+' && !text.starts_with("+-");
    if (!between_digits && !is_plus_sign) {
      normalized += text[i];
    }
  }
  double number = 0;
  const char* end = normalized.data() + normalized.size();
  const auto read = std::from_chars(normalized.data(), end, number);
  if (read.ec == std::errc::invalid_argument || read.ptr != end || normalized.ends_with(')')) {
    return std::nullopt;
  }
  // Unlike from_chars, strtod distinguishes underflow (zero) from overflow (infinity).
  return read.ec == std::errc() ? number : std::strtod(normalized.c_str(), nullptr);
}

Value to_integer(const Value& number, Rounding rounding) {
  if (number.is_int() || number.is_bool()) {
    return number.as_int();
  }
  if (number.is_float() && rounding == Rounding::TowardZero &&
      std::abs(number.as_float()) < 0x1p63) {
    return static_cast<std::int64_t>(number.as_float());
  }
  return to_exact_decimal(number).with_exponent(0, rounding).get_signed_coefficient();
}

Value round_number(const Value& number, std::int64_t digits) {
  constexpr std::int64_t max_rounding_digits = 1100;
  digits = std::clamp(digits, -max_rounding_digits, max_rounding_digits);
  const std::optional<Decimal> exact = Decimal::from_value(number);
  if (!exact) {
    number.as_float();
    return number;
  }
  const Value rounded = exact->with_exponent(-digits).to_value();
  if (number.is_float()) {
    return rounded.as_float();
  }
  return is_integer(number) ? to_integer(rounded) : rounded;
}

Value compute_absolute_value(const Value& number) {
  if (number.is_float()) {
    return std::abs(number.as_float());
  }
  if (is_integer(number)) {
    return apply_integer_operator(Operator::Multiply, number,
                                  compare_integers(number, 0) < 0 ? -1 : 1);
  }
  if (is_decimal(number)) {
    return apply_operator(Operator::Multiply, number, number.to_str().starts_with('-') ? -1 : 1);
  }
  require_defined(number);
  if (number.get_type_name() != "timedelta") {
    throw_error("bad operand type for abs(): '{}'", number.get_type_name());
  }
  return compare_values(number, make_timedelta({})) < 0 ? negate_value(number) : number;
}

std::string format_float_repr(double number) {
  if (std::isnan(number)) {
    return "nan";
  }
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".en") == text.npos ? text + ".0" : text;
}

}  // namespace drumlin

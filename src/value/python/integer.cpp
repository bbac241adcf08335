#include "value/python/integer.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>

#include "common/text.h"
#include "common/text_cursor.h"
#include "value/python/errors.h"
#include "value/python/limits.h"
#include "value/python/numbers.h"
#include "value/python/python_library.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

namespace mp = boost::multiprecision;
using BigInt = mp::number<mp::cpp_int_backend<>, mp::et_off>;

class BigInteger final : public Object {
 public:
  explicit BigInteger(BigInt number) : number(std::move(number)) {}

  std::string_view get_type_name() const override { return "int"; }
  std::string to_repr() override { return number.str(); }
  std::optional<double> to_float() override { return number.convert_to<double>(); }
  std::size_t compute_hash() override { return Value(*to_float()).compute_hash(); }
  bool is_equal_to(const Value& other) override {
    if (other.is_float()) {
      return std::isfinite(other.as_float()) && number == BigInt(other.as_float());
    }
    return is_integer(other) && compare_integers(Value(this), other) == 0;
  }

  const BigInt number;
};

BigInt to_big_integer(const Value& integer) {
  const auto* big = integer.get_if<BigInteger>();
  return big != nullptr ? big->number : BigInt(integer.as_int());
}

std::int64_t count_bits(const BigInt& number) {
  return number == 0 ? 0 : static_cast<std::int64_t>(mp::msb(mp::abs(number))) + 1;
}

void check_bit_count(double bits) {
  if (bits > max_integer_bits) {
    throw_error("the number would be larger than the limit of {} bits", max_integer_bits);
  }
}

Value make_integer_value(BigInt number) {
  if (number >= INT64_MIN && number <= INT64_MAX) {
    return number.convert_to<std::int64_t>();
  }
  check_bit_count(static_cast<double>(count_bits(number)));
  return make_object<BigInteger>(std::move(number));
}

/// Floor division or modulo, as in Python.
template <class Number>
Number floor_divide_integers(Operator operation, const Number& left, const Number& right) {
  const Number remainder = left % right;
  const bool rounded_up = remainder != 0 && (remainder < 0) != (right < 0);
  if (operation == Operator::Modulo) {
    return rounded_up ? remainder + right : remainder;
  }
  return left / right - (rounded_up ? 1 : 0);
}

/// The nearest float to the exact quotient.
double true_divide_integers(const BigInt& left, const BigInt& right) {
  const std::int64_t shift = 62 - (count_bits(left) - count_bits(right));
  const BigInt dividend = mp::abs(left) << std::max<std::int64_t>(shift, 0);
  const BigInt divisor = mp::abs(right) << std::max<std::int64_t>(-shift, 0);
  const auto bits = (dividend / divisor).convert_to<std::uint64_t>();
  const std::uint64_t inexact = dividend % divisor != 0 ? 1 : 0;
  const double quotient = std::ldexp(static_cast<double>(bits | inexact), static_cast<int>(-shift));
  if (std::isinf(quotient)) {
    throw_error("integer division result too large for a float");
  }
  return (left < 0) != (right < 0) ? -quotient : quotient;
}

BigInt compute_integer_power(const BigInt& base, const BigInt& exponent) {
  if (mp::abs(base) <= 1) {
    return exponent == 0 ? BigInt(1) : exponent % 2 == 0 ? mp::abs(base) : base;
  }
  check_bit_count(static_cast<double>(count_bits(base) - 1) * exponent.convert_to<double>());
  return mp::pow(base, exponent.convert_to<unsigned>());
}

/// Returns undefined if `operation` needs arbitrary-precision arithmetic.
Value apply_int64_operator(Operator operation, std::int64_t left, std::int64_t right) {
  constexpr std::int64_t max_exact_integer = std::int64_t{1} << 53;
  std::int64_t result = 0;
  switch (operation) {
    case Operator::Add:
      return __builtin_add_overflow(left, right, &result) ? Value() : result;
    case Operator::Subtract:
      return __builtin_sub_overflow(left, right, &result) ? Value() : result;
    case Operator::Multiply:
      return __builtin_mul_overflow(left, right, &result) ? Value() : result;
    case Operator::Divide:
      return std::min(left, right) > -max_exact_integer && std::max(left, right) < max_exact_integer
                 ? static_cast<double>(left) / static_cast<double>(right)
                 : Value();
    case Operator::FloorDivide:
    case Operator::Modulo:
      return left == INT64_MIN ? Value() : floor_divide_integers(operation, left, right);
    default:
      return {};
  }
}

/// Consumes a prefix such as `0x` if it is compatible with `base`, and returns the base of the
/// digits.
int read_base(TextCursor& cursor, int base) {
  for (const auto& [prefix, named_base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if ((base == 0 || base == named_base) && cursor.consume_prefix(prefix)) {
      cursor.consume_prefix("_");
      return named_base;
    }
  }
  if (base != 0) {
    return base;
  }
  return cursor.peek_char() == '0' ? 1 : 10;  // Without a prefix, only zero may start with a zero.
}

}  // namespace

bool is_integer(const Value& value) {
  return value.is_int() || value.is_bool() || value.get_if<BigInteger>() != nullptr;
}

Value apply_integer_operator(Operator operation, const Value& left, const Value& right) {
  if (!left.is_object() && !right.is_object()) {
    if (Value result = apply_int64_operator(operation, left.as_int(), right.as_int());
        result.has_value()) {
      return result;
    }
  }
  const BigInt a = to_big_integer(left);
  const BigInt b = to_big_integer(right);
  switch (operation) {
    case Operator::Add:
      return make_integer_value(a + b);
    case Operator::Subtract:
      return make_integer_value(a - b);
    case Operator::Multiply:
      return make_integer_value(a * b);
    case Operator::Divide:
      return true_divide_integers(a, b);
    case Operator::Power:
      return make_integer_value(compute_integer_power(a, b));
    default:
      return make_integer_value(floor_divide_integers(operation, a, b));
  }
}

std::strong_ordering compare_integers(const Value& left, const Value& right) {
  if (!left.is_object() && !right.is_object()) {
    return left.as_int() <=> right.as_int();
  }
  return to_big_integer(left).compare(to_big_integer(right)) <=> 0;
}

std::string format_integer_digits(const Value& integer, int base) {
  if (base == 10) {
    const std::string text =
        integer.is_object() ? integer.to_repr() : std::to_string(integer.as_int());
    return text.substr(text.starts_with('-') ? 1 : 0);
  }
  std::string digits;
  for (BigInt rest = mp::abs(to_big_integer(integer)); rest != 0 || digits.empty(); rest /= base) {
    digits += "0123456789abcdef"[(rest % base).convert_to<int>()];
  }
  return {digits.rbegin(), digits.rend()};
}

std::optional<Value> parse_integer(std::string_view text, int base) {
  constexpr std::string_view alphabet = "0123456789abcdefghijklmnopqrstuvwxyz";
  if (base < 0 || base == 1 || base > 36) {
    return std::nullopt;
  }
  std::int64_t int64_value = 0;
  if (const auto read = std::from_chars(text.begin(), text.end(), int64_value);
      base == 10 && read.ec == std::errc() && read.ptr == text.end()) {
    return int64_value;
  }
  const std::string lowercase = to_lower(strip_text(text));
  TextCursor cursor(lowercase);
  const bool negative = cursor.consume_one_of("+-") == '-';
  base = read_base(cursor, base);
  BigInt number;
  do {
    const std::string_view digits = cursor.consume_while(alphabet.substr(0, base));
    if (digits.empty()) {
      return std::nullopt;
    }
    for (const char digit : digits) {
      number = number * base + alphabet.find(digit);
      check_bit_count(static_cast<double>(count_bits(number)));
    }
  } while (cursor.consume_prefix("_"));
  return cursor.is_at_end() ? std::optional(make_integer_value(negative ? -number : number))
                            : std::nullopt;
}

Value make_integer(std::string_view digits, int base) {
  std::optional<Value> number = parse_integer(digits, base);
  if (!number) {
    throw_error("invalid literal for int() with base {}: {}", base, quote_text(digits));
  }
  return std::move(*number);
}

}  // namespace drumlin

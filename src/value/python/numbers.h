#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "value/value.h"

// Python's numbers: bool, int of any size, float and Decimal.
namespace drumlin {

/// A bool or an int of any size.
bool is_integer(const Value& value);
bool is_decimal(const Value& value);

/// Python's `int(text, base)` and `float(text)`. Each returns nullopt where Python raises a
/// ValueError.
std::optional<Value> parse_integer(std::string_view text, int base = 10);
std::optional<double> parse_float(std::string_view text);

enum class Rounding : std::uint8_t { TowardZero, Floor, Ceiling, HalfEven, HalfUp };

/// `int(number)`, `math.floor` or `math.ceil`, depending on `rounding`. Throws an Error for
/// infinity, NaN and non-numeric types.
Value to_integer(const Value& number, Rounding rounding = Rounding::TowardZero);
/// `round(number, digits)`, which keeps the number's type.
Value round_number(const Value& number, std::int64_t digits);
Value compute_absolute_value(const Value& number);

std::string format_float_repr(double number);

}  // namespace drumlin

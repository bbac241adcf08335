#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "value/python/numbers.h"

namespace drumlin {

/// A finite number as `coefficient` times ten to the power of `exponent`.
struct Decimal {
  bool negative = false;
  Value coefficient = 0;  ///< A non-negative integer.
  std::int64_t exponent = 0;

  /// Converts a finite `number` exactly. Returns nullopt for any other value.
  static std::optional<Decimal> from_value(const Value& number);

  Decimal with_exponent(std::int64_t target_exponent, Rounding rounding = Rounding::HalfEven) const;
  /// Rounds to at most `digits` significant digits.
  Decimal with_precision(std::int64_t digits) const;
  /// Returns the exponent of the most significant digit.
  std::int64_t get_adjusted_exponent() const;
  Value get_signed_coefficient() const;

  /// These format the absolute value: in positional notation, and as Python's `str()` does.
  std::string to_positional_string() const;
  std::string to_unsigned_string() const;

  std::strong_ordering operator<=>(const Decimal& other) const;
  /// A `decimal.Decimal`.
  Value to_value() const;
};

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/text_cursor.h"
#include "value/value.h"

namespace drumlin {

/// A format specification, for both `str.format` and `%`. A `char` field is NUL if unspecified.
struct FormatSpec {
  std::string fill = " ";
  char align = '\0';
  char sign = '\0';
  bool no_negative_zero = false;
  bool alternate = false;
  std::int64_t width = 0;
  char grouping = '\0';
  std::optional<std::int64_t> precision;
  std::int64_t min_digits = 0;  ///< Applies only to integers.
  char type = '\0';
};

/// Reads a width or a precision. Returns nullopt if `cursor` is not at a digit.
std::optional<std::int64_t> read_size(TextCursor& cursor);

std::string format_text(std::string_view text, const FormatSpec& spec);
std::string format_number(const Value& number, const FormatSpec& spec);

/// Applies `str()`, `repr()` or `ascii()` to `value` when `conversion` is `s`, `r` or `a`.
std::string convert_to_text(const Value& value, char conversion);

}  // namespace drumlin

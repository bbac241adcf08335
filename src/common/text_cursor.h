#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace drumlin {

/// Parses short formats, such as dates, from the start of a string. A failed read consumes no
/// input.
class TextCursor {
 public:
  static constexpr std::string_view decimal_digits = "0123456789";

  explicit TextCursor(std::string_view text) : remaining_(text) {}

  bool is_at_end() const { return remaining_.empty(); }
  std::string_view get_remaining_text() const { return remaining_; }
  char peek_char() const { return is_at_end() ? '\0' : remaining_.front(); }
  bool is_at_digit() const { return peek_char() >= '0' && peek_char() <= '9'; }

  std::string_view consume_chars(std::size_t count) {
    const std::string_view consumed = remaining_.substr(0, count);
    remaining_.remove_prefix(consumed.size());
    return consumed;
  }
  std::string_view consume_while(std::string_view characters) {
    return consume_chars(remaining_.find_first_not_of(characters));
  }
  std::string_view consume_until(std::string_view characters) {
    return consume_chars(remaining_.find_first_of(characters));
  }
  /// Consumes and returns the next character if it is one of `characters`; otherwise returns '\0'.
  char consume_one_of(std::string_view characters) {
    return !is_at_end() && characters.contains(peek_char()) ? consume_chars(1).front() : '\0';
  }
  bool consume_prefix(std::string_view prefix) {
    return remaining_.starts_with(prefix) && !consume_chars(prefix.size()).empty();
  }

  /// Reads a decimal integer of `min_digits` to `max_digits` digits. `max_digits` must not
  /// exceed 9.
  std::optional<int> read_integer(std::size_t min_digits, std::size_t max_digits) {
    const std::string_view window = remaining_.substr(0, max_digits);
    const std::size_t count = std::min(window.find_first_not_of(decimal_digits), window.size());
    if (count < min_digits) {
      return std::nullopt;
    }
    int value = 0;
    for (const char digit : consume_chars(count)) {
      value = value * 10 + (digit - '0');
    }
    return value;
  }

  /// Reads the digits after a decimal point as microseconds, truncating after the sixth digit.
  std::int64_t read_fraction_microseconds() {
    const std::string_view digits = consume_while(decimal_digits);
    std::int64_t value = 0;
    for (std::size_t index = 0; index < 6; ++index) {
      value = value * 10 + (index < digits.size() ? digits[index] - '0' : 0);
    }
    return value;
  }

 private:
  std::string_view remaining_;
};

}  // namespace drumlin

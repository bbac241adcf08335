#include "sql/parser/string_literal.h"

#include <charconv>
#include <cstdint>

#include "common/utf8.h"

namespace drumlin {
namespace {

/// Consumes between `min_digits` and `max_digits` digits that follow `prefix_size` characters.
std::optional<char32_t> read_digits(std::string_view& text, std::size_t prefix_size, int base,
                                    std::ptrdiff_t min_digits, std::size_t max_digits) {
  const std::string_view digits = text.substr(prefix_size, max_digits);
  std::uint32_t value = 0;
  const auto result = std::from_chars(digits.begin(), digits.end(), value, base);
  if (result.ptr - digits.begin() < min_digits) {
    return std::nullopt;
  }
  text.remove_prefix(static_cast<std::size_t>(result.ptr - text.begin()));
  return value;
}

/// Consumes an octal, hexadecimal or Unicode escape from `text`, which follows a backslash.
std::optional<char32_t> read_numeric_escape(std::string_view& text) {
  if (text.starts_with('x')) {
    return read_digits(text, 1, 16, 2, 2);
  }
  if (!text.starts_with('u')) {
    // `\1` is no escape, so that a back-reference written with one backslash is the digit.
    const std::optional<char32_t> octal = read_digits(text, 0, 8, 3, 3);
    return octal || !text.starts_with('0') ? octal : read_digits(text, 0, 8, 1, 1);
  }
  const std::optional<char32_t> high = read_digits(text, 1, 16, 4, 4);
  if (!high || *high < 0xD800 || *high > 0xDBFF || !text.starts_with("\\u")) {
    return high;
  }
  const std::optional<char32_t> low = read_digits(text, 2, 16, 4, 4);
  if (!low || *low < 0xDC00 || *low > 0xDFFF) {
    return high;
  }
  return 0x10000 + ((*high - 0xD800) << 10U) + (*low - 0xDC00);
}

/// Consumes one escape from `text`, which follows a backslash. Returns whether it is valid.
bool append_escape(std::string& value, std::string_view& text) {
  if (const std::optional<char32_t> code_point = read_numeric_escape(text)) {
    if (*code_point >= 0xD800 && *code_point <= 0xDFFF) {
      return false;
    }
    append_code_point(value, *code_point);
    return true;
  }
  constexpr std::string_view letters = "bfnrt";
  constexpr std::string_view characters = "\b\f\n\r\t";
  const std::size_t index = letters.find(text.front());
  value += index == std::string_view::npos ? text.front() : characters[index];
  text.remove_prefix(1);
  return true;
}

std::optional<std::string> decode_dollar_string(std::string_view literal) {
  const std::string_view tag = literal.substr(0, literal.find('$', 1) + 1);
  if (literal.size() < 2 * tag.size() || !literal.ends_with(tag)) {
    return std::nullopt;
  }
  return std::string(literal.substr(tag.size(), literal.size() - (2 * tag.size())));
}

}  // namespace

std::optional<std::string> decode_string_literal(std::string_view literal, LexicalRules rules) {
  if (literal.starts_with('$')) {
    return decode_dollar_string(literal);
  }
  const bool has_escape_prefix = !literal.starts_with('\'');
  const bool has_escapes = has_escape_prefix || rules.backslash_escapes;
  std::string_view text = literal.substr(has_escape_prefix ? 2 : 1);
  std::string value;
  while (text.size() > 1) {
    const char character = text.front();
    text.remove_prefix(character == '\'' ? 2 : 1);
    if (character != '\\' || !has_escapes) {
      value += character;
    } else if (!append_escape(value, text)) {
      return std::nullopt;
    }
  }
  return text == "'" ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace drumlin

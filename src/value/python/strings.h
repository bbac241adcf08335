#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/utf8.h"
#include "value/object.h"

// Python's `str`, on UTF-8. Widths count code points, as `count_code_points` does.
namespace drumlin {

/// Python's `isspace`, `isalpha`, `isalnum`... of one character.
bool is_space_character(char32_t character);
bool is_letter_character(char32_t character);
bool is_decimal_character(char32_t character);
bool is_digit_character(char32_t character);
bool is_numeric_character(char32_t character);
bool is_alphanumeric_character(char32_t character);
bool is_printable_character(char32_t character);

std::string to_unicode_upper(std::string_view text);
std::string to_unicode_lower(std::string_view text);
std::string to_unicode_casefold(std::string_view text);
std::string swap_unicode_case(std::string_view text);
/// Python's `str.title`, which differs from Jinja's `title` filter.
std::string to_unicode_title(std::string_view text);
std::string capitalize_unicode_text(std::string_view text);
bool is_lower_text(std::string_view text);
bool is_upper_text(std::string_view text);
bool is_title_text(std::string_view text);

/// Returns each code point as a view into `text`.
std::vector<std::string_view> split_characters(std::string_view text);
std::vector<std::string_view> split_lines(std::string_view text, bool keep_ends = false);

enum class Sides : std::uint8_t { Left, Right, Both };
/// Strips `characters` from `text`, or whitespace if `characters` is nullopt.
std::string_view strip_text(std::string_view text,
                            std::optional<std::string_view> characters = std::nullopt,
                            Sides sides = Sides::Both);

std::string repeat_text(std::string_view text, std::int64_t repeat_count);
std::string center_text(std::string_view text, std::int64_t width, std::string_view fill = " ");
/// Replaces the first `count` occurrences of `from` with `to`, or all if `count` is negative.
std::string replace_text(std::string_view text, std::string_view from, std::string_view to,
                         std::int64_t count = -1);

/// `repr(text)`, and the escapes that `ascii()` adds to a repr.
std::string quote_text(std::string_view text);
std::string escape_non_ascii(std::string_view text);

/// `format % values`, where `values` is a tuple, a mapping or one value.
std::string apply_percent_format(std::string_view format, const Value& values);
/// `format.format(...)`.
std::string apply_brace_format(std::string_view format, const Arguments& arguments);
/// `format(value, spec)`.
std::string format_value(const Value& value, std::string_view spec);

}  // namespace drumlin

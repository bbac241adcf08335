#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace drumlin {

inline bool is_continuation_byte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

bool is_ascii(std::string_view text);

/// Returns the offset of the first invalid UTF-8 byte, or nullopt if `text` is valid.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);

/// Decodes the code point at `offset` and advances `offset` past it. An invalid byte decodes as
/// U+FFFD.
char32_t read_code_point(std::string_view text, std::size_t& offset);
void append_code_point(std::string& out, char32_t code_point);

std::size_t count_code_points(std::string_view text);
/// Returns the byte offset of the code point at `index`, or `text.size()` if `index` is out of
/// range.
std::size_t get_byte_offset(std::string_view text, std::size_t index);

}  // namespace drumlin

#include "common/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace drumlin {
namespace {

std::size_t get_ascii_prefix_length(std::string_view text) {
  std::size_t size = 0;
  for (std::uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
    std::memcpy(&word, text.data() + size, sizeof word);
    if ((word & 0x8080808080808080U) != 0) {
      break;
    }
  }
  while (size < text.size() && static_cast<unsigned char>(text[size]) < 0x80) {
    ++size;
  }
  return size;
}

/// Decodes the first code point of `text`. Returns its length in bytes, or a negative number if it
/// is invalid.
utf8proc_ssize_t decode_code_point(std::string_view text, utf8proc_int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                          static_cast<utf8proc_ssize_t>(text.size()), &code_point);
}

}  // namespace

bool is_ascii(std::string_view text) { return get_ascii_prefix_length(text) == text.size(); }

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  for (std::size_t offset = get_ascii_prefix_length(text); offset < text.size();
       offset += get_ascii_prefix_length(text.substr(offset))) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t size = decode_code_point(text.substr(offset), code_point);
    if (size < 0) {
      return offset;
    }
    offset += size;
  }
  return std::nullopt;
}

char32_t read_code_point(std::string_view text, std::size_t& offset) {
  if (const auto byte = static_cast<unsigned char>(text[offset]); byte < 0x80) {
    ++offset;
    return byte;
  }
  utf8proc_int32_t code_point = 0;
  const utf8proc_ssize_t size = decode_code_point(text.substr(offset), code_point);
  offset += size < 0 ? 1 : size;
  return size < 0 ? U'\uFFFD' : static_cast<char32_t>(code_point);
}

void append_code_point(std::string& out, char32_t code_point) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), size);
}

std::size_t count_code_points(std::string_view text) {
  return text.size() -
         std::ranges::count_if(text.substr(get_ascii_prefix_length(text)), is_continuation_byte);
}

std::size_t get_byte_offset(std::string_view text, std::size_t index) {
  std::size_t offset = get_ascii_prefix_length(text.substr(0, index));
  for (index -= offset; index > 0 && offset < text.size(); --index) {
    do {
      ++offset;
    } while (offset < text.size() && is_continuation_byte(text[offset]));
  }
  return offset;
}

}  // namespace drumlin

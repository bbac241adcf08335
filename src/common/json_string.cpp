#include "common/json_string.h"

#include <fmt/format.h>

#include <array>

#include "common/utf8.h"

namespace drumlin {
namespace {

void append_json_escape(std::string& out, char32_t character) {
  constexpr std::u32string_view named = U"\"\\\n\r\t\b\f";
  if (const std::size_t position = named.find(character); position != named.npos) {
    out += '\\';
    out += "\"\\nrtbf"[position];
  } else if (character > 0xFFFF) {
    append_json_escape(out, 0xD800 + ((character - 0x10000) >> 10));
    append_json_escape(out, 0xDC00 + (character & 0x3FF));
  } else {
    out += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
  }
}

/// For each byte, whether a JSON string can contain it without escaping.
constexpr std::array<bool, 256> is_unescaped_byte = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0x20; byte < 0x7F; ++byte) {
    table[byte] = byte != '"' && byte != '\\';
  }
  return table;
}();

}  // namespace

void append_json_string(std::string& out, std::string_view text, JsonCharset charset) {
  out += '"';
  std::size_t written_offset = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    while (offset < text.size() && is_unescaped_byte[static_cast<unsigned char>(text[offset])]) {
      ++offset;
    }
    if (offset == text.size()) {
      break;
    }
    const std::size_t start = offset;
    const char32_t character = read_code_point(text, offset);
    if (charset == JsonCharset::Ascii || offset == start + 1) {
      out.append(text.substr(written_offset, start - written_offset));
      append_json_escape(out, character);
      written_offset = offset;
    }
  }
  out.append(text.substr(written_offset));
  out += '"';
}

}  // namespace drumlin

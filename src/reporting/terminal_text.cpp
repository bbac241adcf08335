#include "reporting/terminal_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "common/utf8.h"

namespace drumlin {
namespace {

/// No byte of a marker occurs in UTF-8, so secret masking cannot alter one.
constexpr unsigned first_marker_byte = 0xF8;

/// A marker is this prefix followed by one byte, the SGR code.
const std::string& get_marker_prefix() {
  static const std::string prefix = [] {
    std::random_device random;
    std::string bytes(1, static_cast<char>(first_marker_byte));
    for (unsigned bits = random(); bytes.size() <= 10; bits >>= 3U) {
      bytes += static_cast<char>(first_marker_byte | (bits & 7U));
    }
    return bytes;
  }();
  return prefix;
}

bool starts_with_marker(std::string_view text) {
  return text.starts_with(static_cast<char>(first_marker_byte)) &&
         text.starts_with(get_marker_prefix()) && text.size() > get_marker_prefix().size();
}

bool is_printable_ascii(char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
}

/// Appends the marker, code point or invalid byte that starts `text`, and returns its length.
std::size_t append_rendered_character(std::string& output, std::string_view text) {
  if (starts_with_marker(text)) {
    output += fmt::format("\033[{}m", static_cast<int>(text[get_marker_prefix().size()]));
    return get_marker_prefix().size() + 1;
  }
  std::size_t length = 0;
  const char32_t code_point = read_code_point(text, length);
  if (code_point >= 0x7F && code_point <= 0x9F) {
    output += fmt::format("\\u{:04x}", static_cast<unsigned>(code_point));
  } else if (length == 1 && !text.starts_with("\r\n")) {
    output += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
  } else {
    output += text.substr(0, length);
  }
  return length;
}

}  // namespace

std::string add_colour_markers(std::string_view text, char sgr_code) {
  return fmt::format("{0}{1}{2}{0}{3}", get_marker_prefix(), sgr_code, text, '\0');
}

std::string remove_colour_markers(std::string text) {
  if (text.contains(static_cast<char>(first_marker_byte))) {
    const std::string& prefix = get_marker_prefix();
    for (std::size_t offset = 0; (offset = text.find(prefix, offset)) != std::string::npos;) {
      text.erase(offset, prefix.size() + 1);
    }
  }
  return text;
}

std::string render_terminal_text(std::string_view text) {
  std::string output;
  output.reserve(text.size());
  while (!text.empty()) {
    const std::string_view printable(text.begin(),
                                     std::ranges::find_if_not(text, is_printable_ascii));
    output += printable;
    text.remove_prefix(printable.size());
    if (!text.empty()) {
      text.remove_prefix(append_rendered_character(output, text));
    }
  }
  return output;
}

}  // namespace drumlin

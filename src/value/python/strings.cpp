#include "value/python/strings.h"

#include <fmt/format.h>

#include "value/python/limits.h"

namespace drumlin {
namespace {

bool is_line_break(char32_t character) {
  return std::u32string_view(U"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029").contains(character);
}

std::string format_hex_escape(char32_t character) {
  const auto number = static_cast<unsigned>(character);
  if (number > 0xFFFF) {
    return fmt::format("\\U{:08x}", number);
  }
  return number > 0xFF ? fmt::format("\\u{:04x}", number) : fmt::format("\\x{:02x}", number);
}

std::string_view get_last_character(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && is_continuation_byte(text[start])) {
    --start;
  }
  return text.substr(start);
}

}  // namespace

std::vector<std::string_view> split_characters(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    characters.push_back(text.substr(0, get_byte_offset(text, 1)));
    text.remove_prefix(characters.back().size());
  }
  return characters;
}

std::vector<std::string_view> split_lines(std::string_view text, bool keep_ends) {
  std::vector<std::string_view> lines;
  std::size_t start = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t end = offset;
    if (is_line_break(read_code_point(text, offset))) {
      offset += text.substr(end).starts_with("\r\n") ? 1 : 0;
      lines.push_back(text.substr(start, (keep_ends ? offset : end) - start));
      start = offset;
    }
  }
  if (start < text.size()) {
    lines.push_back(text.substr(start));
  }
  return lines;
}

std::string_view strip_text(std::string_view text, std::optional<std::string_view> characters,
                            Sides sides) {
  // Returns the size in bytes of the first character of `rest` if it should be stripped, otherwise
  // zero.
  const auto get_strippable_size = [&](std::string_view rest) {
    std::size_t size = 0;
    const char32_t character = read_code_point(rest, size);
    const bool should_strip =
        characters ? characters->contains(rest.substr(0, size)) : is_space_character(character);
    return should_strip ? size : 0;
  };
  for (std::size_t size = 1; sides != Sides::Right && size > 0 && !text.empty();) {
    size = get_strippable_size(text);
    text.remove_prefix(size);
  }
  for (std::size_t size = 1; sides != Sides::Left && size > 0 && !text.empty();) {
    size = get_strippable_size(get_last_character(text));
    text.remove_suffix(size);
  }
  return text;
}

std::string repeat_text(std::string_view text, std::int64_t repeat_count) {
  if (repeat_count <= 0 || text.empty()) {
    return "";
  }
  check_text_size(text.size(), repeat_count);
  const std::size_t size = text.size() * repeat_count;
  std::string repeated(text);
  repeated.reserve(size);
  while (repeated.size() < size) {
    repeated.append(repeated, 0, size - repeated.size());
  }
  return repeated;
}

std::string center_text(std::string_view text, std::int64_t width, std::string_view fill) {
  const auto size = static_cast<std::int64_t>(count_code_points(text));
  const std::int64_t margin = std::max(width, size) - size;
  // If the padding is odd, Python puts the extra character on the left when `width` is odd.
  const std::int64_t left = margin / 2 + (margin % 2 != 0 && width % 2 != 0 ? 1 : 0);
  return repeat_text(fill, left).append(text).append(repeat_text(fill, margin - left));
}

std::string replace_text(std::string_view text, std::string_view from, std::string_view to,
                         std::int64_t count) {
  std::string result;
  for (std::size_t end = 0; count != 0 && (end = text.find(from)) != text.npos; --count) {
    result.append(text.substr(0, end)).append(to);
    check_text_size(result.size());
    text.remove_prefix(end + from.size());
    if (text.empty()) {
      break;
    }
    if (from.empty()) {
      const std::size_t size = get_byte_offset(text, 1);
      result.append(text.substr(0, size));
      text.remove_prefix(size);
    }
  }
  return std::move(result.append(text));
}

std::string quote_text(std::string_view text) {
  const char quote = text.contains('\'') && !text.contains('"') ? '"' : '\'';
  std::string quoted(1, quote);
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = read_code_point(text, offset);
    if (character == '\\' || character == static_cast<char32_t>(quote)) {
      quoted += {'\\', static_cast<char>(character)};
    } else if (character == '\n' || character == '\r' || character == '\t') {
      quoted += character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t";
    } else if (is_printable_character(character)) {
      append_code_point(quoted, character);
    } else {
      quoted += format_hex_escape(character);
    }
  }
  quoted += quote;
  return quoted;
}

std::string escape_non_ascii(std::string_view text) {
  std::string escaped;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = read_code_point(text, offset);
    escaped += character < 0x80 ? std::string(1, static_cast<char>(character))
                                : format_hex_escape(character);
  }
  return escaped;
}

}  // namespace drumlin

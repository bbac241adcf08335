#include "jinja/engine/source_text.h"

#include "value/python/strings.h"

namespace drumlin::engine {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_ascii_byte(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// Returns the size in bytes of the whitespace character at `offset`, or 0 for any other character.
std::size_t get_space_size(std::string_view text, std::size_t offset) {
  const char c = text[offset];
  if (is_ascii_byte(c)) {
    return (c >= '\t' && c <= '\r') || (c >= '\x1c' && c <= ' ') ? 1 : 0;
  }
  std::size_t end = offset;
  return is_space_character(read_code_point(text, end)) ? end - offset : 0;
}

std::string_view get_text_before(const Source& source, const char* position) {
  return {source.text.data(), position};
}

std::size_t find_line_start(std::string_view before) { return before.rfind('\n') + 1; }

}  // namespace

Location get_source_location(const Source& source, const char* position) {
  const std::string_view before = get_text_before(source, position);
  Location location{.file = source.path, .line = source.first_line, .column = 1};
  for (std::size_t offset = before.find('\n'); offset != npos;
       offset = before.find('\n', offset + 1)) {
    ++location.line;
  }
  location.column += static_cast<int>(count_code_points(before.substr(find_line_start(before))));
  return location;
}

void set_error_location(Error& error, const Source& source, const char* position) {
  error.location = get_source_location(source, position);
  const std::size_t start = find_line_start(get_text_before(source, position));
  error.excerpt = source.text.substr(start, source.text.find_first_of("\r\n", start) - start);
}

Error make_located_error(const Source& source, const char* position, std::string message) {
  Error error(std::move(message));
  error.kind = ErrorKind::Compilation;
  set_error_location(error, source, position);
  return error;
}

std::size_t skip_space(std::string_view text, std::size_t offset) {
  while (offset < text.size()) {
    const std::size_t size = get_space_size(text, offset);
    if (size == 0) {
      break;
    }
    offset += size;
  }
  return offset;
}

std::string_view strip_trailing_space(std::string_view text) {
  return strip_text(text, std::nullopt, Sides::Right);
}

std::size_t skip_name(std::string_view text, std::size_t offset) {
  for (const std::size_t start = offset; offset < text.size();) {
    const char c = text[offset];
    std::size_t next = offset;
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
        (c >= '0' && c <= '9' && offset > start)) {
      ++offset;
    } else if (!is_ascii_byte(c) && is_alphanumeric_character(read_code_point(text, next))) {
      offset = next;
    } else {
      break;
    }
  }
  return offset;
}

std::size_t skip_string(std::string_view text, std::size_t offset) {
  const char quote = text[offset];
  for (++offset; offset < text.size(); offset += text[offset] == '\\' ? 2 : 1) {
    if (text[offset] == quote) {
      return offset + 1;
    }
  }
  return npos;
}

std::size_t find_opening_delimiter(std::string_view text, std::size_t start_offset) {
  for (std::size_t offset = text.find('{', start_offset);
       offset != npos && offset + 1 < text.size(); offset = text.find('{', offset + 1)) {
    const char next = text[offset + 1];
    if (next == '{' || next == '%' || next == '#') {
      return offset;
    }
  }
  return npos;
}

std::optional<BareTag> match_bare_tag(std::string_view text, std::size_t offset,
                                      std::string_view word) {
  BareTag tag{.begin = offset};
  const auto accept_text = [&](std::string_view expected) {
    const bool found = text.substr(offset).starts_with(expected);
    offset += found ? expected.size() : 0;
    return found;
  };
  const auto accept_sign = [&] { return !accept_text("+") && accept_text("-"); };
  if (!accept_text("{%")) {
    return std::nullopt;
  }
  tag.trims_before = accept_sign();
  offset = skip_space(text, offset);
  if (!accept_text(word)) {
    return std::nullopt;
  }
  offset = skip_space(text, offset);
  tag.trims_after = accept_sign();
  if (!accept_text("%}")) {
    return std::nullopt;
  }
  tag.end = offset;
  return tag;
}

std::optional<BareTag> find_bare_tag(std::string_view text, std::size_t start_offset,
                                     std::string_view word) {
  for (std::size_t offset = text.find("{%", start_offset); offset != npos;
       offset = text.find("{%", offset + 1)) {
    if (const auto tag = match_bare_tag(text, offset, word)) {
      return tag;
    }
  }
  return std::nullopt;
}

std::string normalize_newlines(std::string_view text) {
  std::string normalized;
  normalized.reserve(text.size());
  char previous = 0;
  for (const char c : text) {
    if (c != '\n' || previous != '\r') {
      normalized += c == '\r' ? '\n' : c;
    }
    previous = c;
  }
  return normalized;
}

}  // namespace drumlin::engine

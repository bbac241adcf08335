#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "common/utf8.h"
#include "jinja/engine/lexer.h"
#include "jinja/engine/source_text.h"
#include "value/python/python_library.h"

namespace drumlin::engine {
namespace {

/// Consumes a code point of `min_digits` to `max_digits` digits from `rest`.
char32_t consume_code_point(std::string_view& rest, std::size_t min_digits, std::size_t max_digits,
                            int base) {
  const std::string_view digits = rest.substr(0, max_digits);
  std::uint32_t code = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), code, base).ptr;
  const auto size = static_cast<std::size_t>(end - digits.begin());
  if (size < min_digits) {
    throw Error(
        fmt::format("this string has an escape that needs {} hexadecimal digits", min_digits))
        .with_hint("write a backslash itself as two backslashes");
  }
  if (code > 0x10FFFF) {
    throw Error("this string has an escape that is not a valid Unicode code point");
  }
  rest.remove_prefix(size);
  return code;
}

/// Consumes the escape sequence in `rest`, which starts after the backslash, and appends its
/// character to `out`.
void append_unescaped_character(std::string& out, std::string_view& rest) {
  constexpr std::string_view letters = "\\'\"abfnrtv";
  constexpr std::string_view replacements = "\\'\"\a\b\f\n\r\t\v";
  const char letter = rest.front();
  if (letter >= '0' && letter <= '7') {
    append_code_point(out, consume_code_point(rest, 1, 3, 8));
    return;
  }
  rest.remove_prefix(1);
  if (letters.contains(letter)) {
    out += replacements[letters.find(letter)];
  } else if (letter == 'x' || letter == 'u' || letter == 'U') {
    const std::size_t size = letter == 'x' ? 2 : (letter == 'u' ? 4 : 8);
    append_code_point(out, consume_code_point(rest, size, size, 16));
  } else if (letter == 'N') {
    throw Error("the \\N{name} escape is not supported")
        .with_hint("write the character itself, or its \\u escape");
  } else if (letter != '\n') {
    out += '\\';
    out += letter;
  }
}

std::string unescape_string(std::string_view rest) {
  std::string out;
  for (std::size_t slash = rest.find('\\'); slash != std::string_view::npos;
       slash = rest.find('\\')) {
    out += rest.substr(0, slash);
    rest.remove_prefix(slash + 1);
    append_unescaped_character(out, rest);
  }
  out += rest;
  return out;
}

Value parse_literal(const Token& token) {
  if (token.kind == TokenKind::String) {
    const std::string_view content = token.text.substr(1, token.text.size() - 2);
    return content.contains('\r') ? unescape_string(normalize_newlines(content))
                                  : unescape_string(content);
  }
  std::string digits(token.text);
  std::erase(digits, '_');
  if (token.kind == TokenKind::Float) {
    return std::strtod(digits.c_str(), nullptr);
  }
  if (digits.size() > 2 && digits[1] > '9') {
    const int prefix = digits[1] | 0x20;
    return make_integer(digits.substr(2), prefix == 'b' ? 2 : (prefix == 'o' ? 8 : 16));
  }
  return make_integer(digits);
}

}  // namespace

Value parse_token_value(const Source& source, const Token& token) {
  try {
    return parse_literal(token);
  } catch (Error& error) {
    error.kind = ErrorKind::Compilation;
    set_error_location(error, source, token.text.begin());
    throw;
  }
}

}  // namespace drumlin::engine

#include "jinja/engine/lexer.h"

#include <fmt/format.h>

#include "common/utf8.h"
#include "jinja/engine/source_text.h"

namespace drumlin::engine {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view decimal_digits = "0123456789";

class Lexer {
 public:
  Lexer(const Source& source, std::string_view text) : source_(source), text_(text) {}

  std::vector<Token> read_template() {
    while (offset_ < text_.size()) {
      const std::size_t opening = find_opening_delimiter(text_, offset_);
      if (opening == npos) {
        add_text(text_.size(), false);
        break;
      }
      const char sign = get_character(opening + 2);
      add_text(opening, sign == '-');
      read_delimited_block(sign == '-' || sign == '+' ? 3 : 2);
    }
    return finish_tokens();
  }

  std::vector<Token> read_expression() {
    while ((offset_ = skip_space(text_, offset_)) < text_.size()) {
      read_token();
    }
    return finish_tokens();
  }

 private:
  char get_character(std::size_t offset) const {
    return offset < text_.size() ? text_[offset] : '\0';
  }

  [[noreturn]] void throw_syntax_error(std::size_t offset, std::string message) const {
    throw make_located_error(source_, text_.data() + offset, std::move(message));
  }

  void add_token(TokenKind kind, std::size_t end) {
    tokens_.push_back({.kind = kind, .text = text_.substr(offset_, end - offset_)});
    offset_ = end;
  }

  void add_text(std::size_t end, bool trimmed) {
    const std::string_view text = text_.substr(offset_, end - offset_);
    const std::size_t size = trimmed ? strip_trailing_space(text).size() : text.size();
    if (size > 0) {
      add_token(TokenKind::Text, offset_ + size);
    }
    offset_ = end;
  }

  std::vector<Token> finish_tokens() {
    add_token(TokenKind::End, offset_);
    return std::move(tokens_);
  }

  void set_offset(std::size_t offset, bool trimmed) {
    offset_ = trimmed ? skip_space(text_, offset) : offset;
  }

  void read_delimited_block(std::size_t opening_size) {
    const char kind = text_[offset_ + 1];
    if (kind == '#') {
      skip_comment(offset_ + opening_size);
    } else if (kind == '{') {
      read_code(TokenKind::OutputOpen, opening_size, TokenKind::OutputClose, "}}");
    } else if (const auto raw = match_bare_tag(text_, offset_, "raw")) {
      read_raw_block(*raw);
    } else {
      read_code(TokenKind::TagOpen, opening_size, TokenKind::TagClose, "%}");
    }
  }

  void skip_comment(std::size_t content_offset) {
    const std::size_t end = text_.find("#}", content_offset);
    if (end == npos) {
      throw_syntax_error(offset_, "Missing end of comment tag");
    }
    set_offset(end + 2, end > content_offset && text_[end - 1] == '-');
  }

  void read_raw_block(const BareTag& opening) {
    const auto closing = find_bare_tag(text_, opening.end, "endraw");
    if (!closing) {
      throw_syntax_error(offset_, "Missing end of raw directive");
    }
    set_offset(opening.end, opening.trims_after);
    add_text(closing->begin, closing->trims_before);
    set_offset(closing->end, closing->trims_after);
  }

  void read_code(TokenKind open, std::size_t opening_size, TokenKind close,
                 std::string_view closing) {
    const std::size_t start = offset_;
    add_token(open, offset_ + opening_size);
    while ((offset_ = skip_space(text_, offset_)) < text_.size()) {
      const char first = text_[offset_];
      const bool has_sign = first == '-' || (first == '+' && close == TokenKind::TagClose);
      const std::size_t delimiter_offset = offset_ + (has_sign ? 1 : 0);
      if (expected_closers_.empty() && get_character(delimiter_offset) == closing[0] &&
          get_character(delimiter_offset + 1) == closing[1]) {
        add_token(close, delimiter_offset + 2);
        set_offset(offset_, first == '-');
        return;
      }
      read_token();
    }
    throw_syntax_error(start, fmt::format("unexpected end of template, expected '{}'", closing));
  }

  void read_token() {
    const char first = text_[offset_];
    if (first >= '0' && first <= '9') {
      read_number();
    } else if (first == '\'' || first == '"') {
      const std::size_t end = skip_string(text_, offset_);
      if (end == npos) {
        throw_syntax_error(offset_, "this string has no closing quote");
      }
      add_token(TokenKind::String, end);
    } else if (const std::size_t end = skip_name(text_, offset_); end > offset_) {
      add_token(TokenKind::Name, end);
    } else {
      read_symbol();
    }
  }

  /// Skips digits, each of which may follow one underscore.
  std::size_t skip_digits(std::size_t offset, std::string_view digits) const {
    while (true) {
      const std::size_t next = offset + (get_character(offset) == '_' ? 1 : 0);
      if (!digits.contains(get_character(next))) {
        return offset;
      }
      offset = next + 1;
    }
  }

  /// Returns the end of the fraction and exponent that start at `offset`, or `offset` if there are
  /// none.
  std::size_t skip_float_tail(std::size_t offset) const {
    if (get_character(offset) == '.' && decimal_digits.contains(get_character(offset + 1))) {
      offset = skip_digits(offset + 1, decimal_digits);
    }
    if (get_character(offset) == 'e' || get_character(offset) == 'E') {
      const std::size_t digit =
          offset + (get_character(offset + 1) == '+' || get_character(offset + 1) == '-' ? 2 : 1);
      if (decimal_digits.contains(get_character(digit))) {
        offset = skip_digits(digit, decimal_digits);
      }
    }
    return offset;
  }

  std::string_view get_prefix_digits() const {
    switch (get_character(offset_ + 1) | 0x20) {
      case 'b':
        return "01";
      case 'o':
        return "01234567";
      case 'x':
        return "0123456789abcdefABCDEF";
      default:
        return "";
    }
  }

  void read_number() {
    const std::size_t integer_end = skip_digits(offset_, decimal_digits);
    const bool is_index = offset_ > 0 && text_[offset_ - 1] == '.';  // `rows.0.1`
    if (const std::size_t end = skip_float_tail(integer_end); end > integer_end && !is_index) {
      add_token(TokenKind::Float, end);
    } else if (text_[offset_] != '0') {
      add_token(TokenKind::Integer, integer_end);
    } else {
      const std::size_t prefixed_end = skip_digits(offset_ + 2, get_prefix_digits());
      add_token(TokenKind::Integer,
                prefixed_end > offset_ + 2 ? prefixed_end : skip_digits(offset_, "0"));
    }
  }

  void read_symbol() {
    constexpr std::string_view openers = "([{";
    constexpr std::string_view closers = ")]}";
    const char first = text_[offset_];
    const char second = get_character(offset_ + 1);
    if ((second == '=' && std::string_view("=!<>").contains(first)) ||
        (second == first && (first == '*' || first == '/'))) {
      add_token(TokenKind::Symbol, offset_ + 2);
      return;
    }
    if (const std::size_t bracket = openers.find(first); bracket != npos) {
      expected_closers_ += closers[bracket];
    } else if (closers.contains(first)) {
      close_bracket(first);
    } else if (!std::string_view("+-*/%~<>=.:|,;").contains(first)) {
      throw_syntax_error(
          offset_, fmt::format("unexpected character '{}'",
                               text_.substr(offset_, get_byte_offset(text_.substr(offset_), 1))));
    }
    add_token(TokenKind::Symbol, offset_ + 1);
  }

  void close_bracket(char closer) {
    if (expected_closers_.empty()) {
      throw_syntax_error(offset_, fmt::format("unexpected '{}'", closer));
    }
    if (expected_closers_.back() != closer) {
      throw_syntax_error(
          offset_, fmt::format("unexpected '{}', expected '{}'", closer, expected_closers_.back()));
    }
    expected_closers_.pop_back();
  }

  const Source& source_;
  std::string_view text_;
  std::size_t offset_ = 0;
  std::string
      expected_closers_;  ///< A stack with the closing character of each unclosed `(`, `[` or `{`.
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> lex_template(const Source& source, std::string_view part) {
  return Lexer(source, part).read_template();
}

std::vector<Token> lex_expression(const Source& source, std::string_view part) {
  return Lexer(source, part).read_expression();
}

}  // namespace drumlin::engine

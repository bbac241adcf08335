#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"
#include "sql/parser/ast.h"
#include "sql/parser/parse.h"

namespace drumlin {

/// Unwinds a parser to its entry point, which returns `failure`.
struct ParseException : std::exception {
  explicit ParseException(ParseFailure cause) : failure(std::move(cause)) {}
  const char* what() const noexcept override { return failure.message.c_str(); }

  ParseFailure failure;
};

struct ParserToken {
  /// `Space` marks the end of the input. An operator of several characters is one `Symbol`.
  TokenKind kind = TokenKind::Space;
  ast::Span span;
  std::string_view key;  ///< A word in lower case, or a symbol. Empty for other kinds.
  /// For `(`, `[` or `{`, the number of tokens up to its closing counterpart, or else 0.
  std::uint32_t closing_distance = 0;
};

/// A position in the significant tokens of a SQL text. A `key` parameter is a lower-case keyword or
/// a symbol, and `offset` counts tokens from the current one. Failures throw `ParseException`.
class TokenCursor {
 public:
  /// `sql` must outlive the cursor. Fails if it is nested deeper than `max_sql_nesting`.
  TokenCursor(std::string_view sql, LexicalRules rules);
  TokenCursor(const TokenCursor&) = delete;
  TokenCursor& operator=(const TokenCursor&) = delete;
  ~TokenCursor() = default;

  const ParserToken& peek_token(std::size_t offset = 0) const {
    return tokens_[std::min(position_ + offset, tokens_.size() - 1)];
  }
  const ParserToken& read_token();
  /// Skips one token, or all of a parenthesized group.
  void skip_group();

  bool is_at_end(std::size_t offset = 0) const { return is_kind(TokenKind::Space, offset); }
  bool is_kind(TokenKind kind, std::size_t offset = 0) const {
    return peek_token(offset).kind == kind;
  }
  bool is_at(std::string_view key, std::size_t offset = 0) const {
    return peek_token(offset).key == key;
  }
  bool is_at_any(std::initializer_list<std::string_view> keys, std::size_t offset = 0) const;
  bool is_identifier(std::size_t offset = 0) const {
    return is_kind(TokenKind::Word, offset) || is_kind(TokenKind::QuotedName, offset);
  }
  /// Whether no whitespace or comment precedes the token at `offset`.
  bool is_adjacent(std::size_t offset = 0) const;
  /// Returns the offset that follows the token or the parenthesized group at `offset`.
  std::size_t get_offset_after_group(std::size_t offset = 0) const {
    return offset + peek_token(offset).closing_distance + 1;
  }

  /// Consumes the current token if it is `key`.
  bool accept_key(std::string_view key);
  /// Consumes the next tokens if they are exactly `keys`.
  bool accept_keys(std::initializer_list<std::string_view> keys);
  /// Consumes the current token if it is one of `keys`.
  bool accept_any(std::initializer_list<std::string_view> keys);
  void expect_key(std::string_view key);
  /// Skips any semicolons, and fails unless the input ends there.
  void expect_end();

  ast::Identifier read_identifier();
  /// Reads `a.b.c`. The schema that `database..table` omits has an empty name.
  ast::Identifiers read_qualified_name();
  /// Reads a string literal, and returns its value.
  std::string read_string();

  std::uint32_t get_begin() const { return peek_token().span.begin; }
  /// Returns the span from `begin` to the end of the last consumed token.
  ast::Span get_span_from(std::uint32_t begin) const;
  std::string_view get_text(ast::Span span) const {
    return sql_.substr(span.begin, span.end - span.begin);
  }

  /// Fails with `expected EXPECTATION, found TOKEN`.
  [[noreturn]] void reject_token(std::string_view expectation) const;

 private:
  void append_token(const SqlToken& token);
  void pair_parentheses();

  std::string_view sql_;
  std::string lower_case_sql_;
  LexicalRules rules_;
  std::vector<ParserToken> tokens_;
  std::size_t position_ = 0;
};

/// Throws a failure with `exceeds_limit` set.
[[noreturn]] void reject_nesting(ast::Span span, std::size_t limit);

}  // namespace drumlin

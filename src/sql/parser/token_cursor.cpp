#include "sql/parser/token_cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "common/text.h"
#include "sql/parser/string_literal.h"

namespace drumlin {
namespace {

/// Every prefix of an entry is itself an entry or a single character.
constexpr auto compound_operators = std::to_array<std::string_view>(
    {"<=", ">=",  "<>",   "!=",  "==", "||", "->", "->>", "=>", ":=",  "**",
     "//", "<<",  ">>",   "@>",  "<@", "&&", "#>", "#>>", "~~", "~~*", "~~~",
     "!~", "!~~", "!~~*", "!~*", "~*", "^@", "?|", "?&",  "@@", "@?",  "<=>"});

/// Whether a `.` directly after `token` selects a member, instead of starting a number.
bool can_have_members(const ParserToken& token) {
  return token.kind == TokenKind::Word || token.kind == TokenKind::QuotedName || token.key == ")" ||
         token.key == "]";
}

}  // namespace

TokenCursor::TokenCursor(std::string_view sql, LexicalRules rules) : sql_(sql), rules_(rules) {
  if (sql.size() >= std::numeric_limits<std::uint32_t>::max()) {
    throw ParseException({.message = "the SQL is longer than 4 GB", .exceeds_limit = true});
  }
  lower_case_sql_ = to_lower(sql);
  SqlLexer lexer(sql, rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    append_token(*token);
  }
  const auto end = static_cast<std::uint32_t>(sql.size());
  tokens_.push_back({.span = {.begin = end, .end = end}});
  pair_parentheses();
}

void TokenCursor::append_token(const SqlToken& token) {
  const auto begin = static_cast<std::uint32_t>(token.text.begin() - sql_.begin());
  const auto end = static_cast<std::uint32_t>(begin + token.text.size());
  const std::string_view lower_case_sql = lower_case_sql_;
  if (!tokens_.empty() && tokens_.back().span.end == begin) {
    ParserToken& previous = tokens_.back();
    const std::string_view joined =
        lower_case_sql.substr(previous.span.begin, end - previous.span.begin);
    if (token.kind == TokenKind::Symbol && previous.kind == TokenKind::Symbol &&
        std::ranges::contains(compound_operators, joined)) {
      previous.span.end = end;
      previous.key = joined;
      return;
    }
    const bool is_fraction =
        token.kind == TokenKind::Number && previous.key == "." &&
        (tokens_.size() < 2 || tokens_[tokens_.size() - 2].span.end != previous.span.begin ||
         !can_have_members(tokens_[tokens_.size() - 2]));
    const bool is_hexadecimal = token.kind == TokenKind::Word && joined.starts_with("0x");
    if (is_fraction || is_hexadecimal) {
      previous = {.kind = TokenKind::Number, .span = {.begin = previous.span.begin, .end = end}};
      return;
    }
  }
  const bool has_key = token.kind == TokenKind::Word || token.kind == TokenKind::Symbol;
  tokens_.push_back({.kind = token.kind,
                     .span = {.begin = begin, .end = end},
                     .key = has_key ? lower_case_sql.substr(begin, end - begin) : ""});
}

void TokenCursor::pair_parentheses() {
  std::vector<std::size_t> open_indexes;
  for (std::size_t index = 0; index < tokens_.size(); ++index) {
    if (tokens_[index].kind != TokenKind::Symbol) {
      continue;
    }
    const char symbol = tokens_[index].key.front();
    if (symbol == '(' || symbol == '[' || symbol == '{') {
      open_indexes.push_back(index);
      if (open_indexes.size() > max_sql_nesting) {
        reject_nesting(tokens_[index].span, max_sql_nesting);
      }
    } else if ((symbol == ')' || symbol == ']' || symbol == '}') && !open_indexes.empty()) {
      tokens_[open_indexes.back()].closing_distance =
          static_cast<std::uint32_t>(index - open_indexes.back());
      open_indexes.pop_back();
    }
  }
}

const ParserToken& TokenCursor::read_token() {
  if (is_at_end()) {
    reject_token("more SQL");
  }
  return tokens_[position_++];
}

void TokenCursor::skip_group() { position_ += read_token().closing_distance; }

bool TokenCursor::is_at_any(std::initializer_list<std::string_view> keys,
                            std::size_t offset) const {
  return std::ranges::contains(keys, peek_token(offset).key);
}

bool TokenCursor::is_adjacent(std::size_t offset) const {
  const std::size_t index = position_ + offset;
  return index > 0 && index < tokens_.size() &&
         tokens_[index - 1].span.end == tokens_[index].span.begin;
}

bool TokenCursor::accept_key(std::string_view key) {
  const bool matches = is_at(key);
  position_ += matches ? 1 : 0;
  return matches;
}

bool TokenCursor::accept_keys(std::initializer_list<std::string_view> keys) {
  std::size_t offset = 0;
  for (const std::string_view key : keys) {
    if (!is_at(key, offset++)) {
      return false;
    }
  }
  position_ += keys.size();
  return true;
}

bool TokenCursor::accept_any(std::initializer_list<std::string_view> keys) {
  const bool matches = is_at_any(keys);
  position_ += matches ? 1 : 0;
  return matches;
}

void TokenCursor::expect_key(std::string_view key) {
  if (!accept_key(key)) {
    reject_token(fmt::format("`{}`", key));
  }
}

void TokenCursor::expect_end() {
  while (accept_key(";")) {
  }
  if (!is_at_end()) {
    reject_token("the end of the statement");
  }
}

ast::Identifier TokenCursor::read_identifier() {
  const ast::Span span = peek_token().span;
  const std::string_view text = get_text(span);
  const bool is_quoted = is_kind(TokenKind::QuotedName);
  if (!is_identifier() || (is_quoted && (text.size() < 2 || text.back() != '"'))) {
    reject_token("a name");
  }
  ++position_;
  return {.name = is_quoted ? replace_substrings(text.substr(1, text.size() - 2), "\"\"", "\"")
                            : std::string(text),
          .is_quoted = is_quoted,
          .span = span};
}

ast::Identifiers TokenCursor::read_qualified_name() {
  ast::Identifiers name;
  name.push_back(read_identifier());
  while (is_at(".") && (is_identifier(1) || (is_at(".", 1) && is_identifier(2)))) {
    const std::uint32_t end = read_token().span.end;
    name.push_back(is_at(".") ? ast::Identifier{.span = {.begin = end, .end = end}}
                              : read_identifier());
  }
  return name;
}

std::string TokenCursor::read_string() {
  std::optional<std::string> value;
  if (is_kind(TokenKind::String)) {
    value = decode_string_literal(get_text(peek_token().span), rules_);
  }
  if (!value) {
    reject_token("a terminated string");
  }
  ++position_;
  return std::move(*value);
}

ast::Span TokenCursor::get_span_from(std::uint32_t begin) const {
  return {.begin = begin,
          .end = position_ == 0 ? begin : std::max(begin, tokens_[position_ - 1].span.end)};
}

void TokenCursor::reject_token(std::string_view expectation) const {
  const ParserToken& token = peek_token();
  std::string found = "the end of the SQL";
  if (token.kind == TokenKind::String) {
    found = "a string";  // Its value may be a secret.
  } else if (!is_at_end()) {
    found = fmt::format("`{}`", get_text(token.span));
  }
  throw ParseException(
      {.message = fmt::format("expected {}, found {}", expectation, found), .span = token.span});
}

void reject_nesting(ast::Span span, std::size_t limit) {
  throw ParseException({.message = fmt::format("the SQL is nested deeper than {} levels", limit),
                        .span = span,
                        .exceeds_limit = true});
}

}  // namespace drumlin

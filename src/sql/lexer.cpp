#include "sql/lexer.h"

#include <algorithm>

#include "common/text.h"

namespace drumlin {
namespace {

bool is_space(char character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}
bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_identifier_start(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         character == '_' || static_cast<unsigned char>(character) >= 0x80;
}

bool is_tag_character(char character) {
  return is_identifier_start(character) || is_digit(character);
}
bool is_identifier_character(char character) {
  return is_tag_character(character) || character == '$';
}
bool is_number_character(char character) {
  return is_digit(character) || character == '.' || character == '_';
}

std::size_t skip_characters(std::string_view text, std::size_t offset, bool (*predicate)(char)) {
  while (offset < text.size() && predicate(text[offset])) {
    ++offset;
  }
  return offset;
}

std::size_t find_quoted_end(std::string_view text, std::size_t quote_offset,
                            bool backslash_escapes) {
  const char quote = text[quote_offset];
  for (std::size_t offset = quote_offset + 1; offset < text.size(); ++offset) {
    const bool is_doubled_quote =
        text[offset] == quote && offset + 1 < text.size() && text[offset + 1] == quote;
    if (is_doubled_quote || (backslash_escapes && text[offset] == '\\')) {
      ++offset;
    } else if (text[offset] == quote) {
      return offset + 1;
    }
  }
  return text.size();
}

std::size_t find_block_comment_end(std::string_view text, bool nested) {
  std::size_t depth = 1;
  for (std::size_t offset = 2; offset + 1 < text.size(); ++offset) {
    if (text[offset] == '*' && text[offset + 1] == '/') {
      if (--depth == 0) {
        return offset + 2;
      }
      ++offset;
    } else if (nested && text[offset] == '/' && text[offset + 1] == '*') {
      ++depth;
      ++offset;
    }
  }
  return text.size();
}

/// Returns the end offset of a `$tag$...$tag$` string, or 0 if `text` does not start with one.
std::size_t find_dollar_string_end(std::string_view text) {
  const std::size_t tag_end = skip_characters(text, 1, is_tag_character);
  if (tag_end == text.size() || text[tag_end] != '$' || is_digit(text[1])) {
    return 0;
  }
  const std::string_view tag = text.substr(0, tag_end + 1);
  const std::size_t closing_offset = text.find(tag, tag.size());
  return closing_offset == std::string_view::npos ? text.size() : closing_offset + tag.size();
}

std::size_t find_number_end(std::string_view text) {
  const std::size_t end = skip_characters(text, 0, is_number_character);
  if (end + 1 >= text.size() || (text[end] != 'e' && text[end] != 'E')) {
    return end;
  }
  const std::size_t digits = end + (text[end + 1] == '+' || text[end + 1] == '-' ? 2 : 1);
  const std::size_t exponent_end = skip_characters(text, digits, is_digit);
  return exponent_end > digits ? exponent_end : end;
}

SqlToken scan_first_token(std::string_view text, LexicalRules rules) {
  const auto make_token = [&](TokenKind kind, std::size_t end) {
    return SqlToken{.kind = kind, .text = text.substr(0, end)};
  };
  const char first = text.front();
  if (is_space(first)) {
    return make_token(TokenKind::Space, skip_characters(text, 0, is_space));
  }
  if (text.starts_with("e'") || text.starts_with("E'")) {
    return make_token(TokenKind::String, find_quoted_end(text, 1, true));
  }
  if (is_identifier_start(first)) {
    return make_token(TokenKind::Word, skip_characters(text, 0, is_identifier_character));
  }
  if (is_digit(first)) {
    return make_token(TokenKind::Number, find_number_end(text));
  }
  if (first == '\'') {
    return make_token(TokenKind::String, find_quoted_end(text, 0, rules.backslash_escapes));
  }
  if (first == '"') {
    return make_token(TokenKind::QuotedName, find_quoted_end(text, 0, false));
  }
  if (text.starts_with("--") || (rules.slash_comments && text.starts_with("//"))) {
    return make_token(TokenKind::Comment, text.find('\n'));
  }
  if (text.starts_with("/*")) {
    return make_token(TokenKind::Comment, find_block_comment_end(text, rules.nested_comments));
  }
  if (const std::size_t end = first == '$' ? find_dollar_string_end(text) : 0; end != 0) {
    return make_token(TokenKind::String, end);
  }
  return make_token(TokenKind::Symbol, text.starts_with("::") ? 2 : 1);
}

}  // namespace

bool SqlToken::matches_word(std::string_view word) const {
  return (kind == TokenKind::Word || kind == TokenKind::Symbol) && equals_ignoring_case(text, word);
}

std::optional<SqlToken> SqlLexer::read_token() {
  if (remaining_.empty()) {
    return std::nullopt;
  }
  const SqlToken token = scan_first_token(remaining_, rules_);
  remaining_.remove_prefix(token.text.size());
  return token;
}

std::optional<SqlToken> SqlLexer::read_significant_token() {
  std::optional<SqlToken> token = read_token();
  while (token && (token->kind == TokenKind::Space || token->kind == TokenKind::Comment)) {
    token = read_token();
  }
  return token;
}

std::vector<std::string_view> split_statements(std::string_view sql, LexicalRules rules) {
  std::vector<std::string_view> statements;
  SqlLexer lexer(sql, rules);
  std::size_t start = 0;
  bool has_content = false;
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    if (!token->matches_word(";")) {
      has_content = true;
      continue;
    }
    const auto end = static_cast<std::size_t>(token->text.begin() - sql.begin());
    if (has_content) {
      statements.push_back(sql.substr(start, end - start));
    }
    start = end + 1;
    has_content = false;
  }
  if (has_content) {
    statements.push_back(sql.substr(start));
  }
  return statements;
}

std::string_view strip_terminator(std::string_view sql, LexicalRules rules) {
  if (!sql.contains(';')) {
    return sql;
  }
  std::size_t end = sql.size();
  SqlLexer lexer(sql, rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    const auto offset = static_cast<std::size_t>(token->text.begin() - sql.begin());
    end = token->matches_word(";") ? std::min(end, offset) : sql.size();
  }
  return sql.substr(0, end);
}

std::optional<std::string> as_identifier(std::string_view text) {
  SqlLexer lexer(text, standard_lexical_rules);
  const std::optional<SqlToken> token = lexer.read_significant_token();
  if (!token || lexer.read_significant_token()) {
    return std::nullopt;
  }
  if (token->kind == TokenKind::Word) {
    return std::string(token->text);
  }
  if (token->kind == TokenKind::QuotedName && token->text.size() > 2 && token->text.back() == '"') {
    return replace_substrings(token->text.substr(1, token->text.size() - 2), "\"\"", "\"");
  }
  return std::nullopt;
}

}  // namespace drumlin

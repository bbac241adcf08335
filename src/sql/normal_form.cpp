#include "sql/normal_form.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/text.h"

namespace drumlin {
namespace {

bool matches_qualifier(const SqlToken& token, std::span<const std::string> qualifiers) {
  std::string_view name = token.text;
  if (token.kind == TokenKind::QuotedName && name.size() >= 2) {
    name = name.substr(1, name.size() - 2);
  } else if (token.kind != TokenKind::Word) {
    return false;
  }
  return std::ranges::any_of(qualifiers, [&](const std::string& qualifier) {
    return equals_ignoring_case(qualifier, name);
  });
}

/// Whether the token at `index` is followed by a dot and another token.
bool is_qualifier(std::span<const SqlToken> tokens, std::size_t index) {
  return index + 2 < tokens.size() && tokens[index + 1].matches_word(".");
}

/// Whether the token at `index` is a single colon, after which Snowflake reads a case-sensitive
/// path.
bool is_path_start(std::span<const SqlToken> tokens, std::size_t index) {
  return tokens[index].matches_word(":") && index > 0 && !tokens[index - 1].matches_word(":");
}

bool has_word_at(std::span<const SqlToken> tokens, std::size_t index, std::string_view word) {
  return index < tokens.size() && tokens[index].matches_word(word);
}

/// Returns the token count of `true` or `1 = 1` at `index`, or 0 if neither starts there.
std::size_t get_tautology_length(std::span<const SqlToken> tokens, std::size_t index) {
  const auto is_one = [&](std::size_t i) { return i < tokens.size() && tokens[i].text == "1"; };
  if (is_one(index) && has_word_at(tokens, index + 1, "=") && is_one(index + 2)) {
    return 3;
  }
  return has_word_at(tokens, index, "true") ? 1 : 0;
}

bool is_where_clause_end(std::span<const SqlToken> tokens, std::size_t index) {
  constexpr std::array words{")",     "group", "having", "qualify",   "window",
                             "order", "limit", "union",  "intersect", "except"};
  return index == tokens.size() || std::ranges::any_of(words, [&](const char* word) {
           return tokens[index].matches_word(word);
         });
}

/// Removes `where true`, `true and` and `and true`, which are placeholders for optional filters.
std::vector<SqlToken> remove_tautologies(std::span<const SqlToken> tokens) {
  std::vector<SqlToken> kept;
  kept.reserve(tokens.size());
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const bool follows_where = !kept.empty() && kept.back().matches_word("where");
    const bool follows_and = !kept.empty() && kept.back().matches_word("and") &&
                             (kept.size() < 3 || !kept[kept.size() - 3].matches_word("between"));
    const std::size_t end =
        index + (follows_where || follows_and ? get_tautology_length(tokens, index) : 0);
    if (end > index && has_word_at(tokens, end, "and")) {
      index = end;
    } else if (end > index && is_where_clause_end(tokens, end)) {
      kept.pop_back();
      index = end - 1;
    } else {
      kept.push_back(tokens[index]);
    }
  }
  return kept;
}

}  // namespace

std::string normalize_sql(std::string_view sql, LexicalRules rules,
                          std::span<const std::string> qualifiers) {
  std::vector<SqlToken> tokens;
  SqlLexer lexer(sql, rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    tokens.push_back(*token);
  }
  while (!tokens.empty() && tokens.back().matches_word(";")) {
    tokens.pop_back();
  }
  tokens = remove_tautologies(tokens);
  std::string text;
  text.reserve(sql.size());
  bool in_path = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const SqlToken& token = tokens[index];
    if (token.kind == TokenKind::Word && index > 0 && !tokens[index - 1].matches_word(".")) {
      in_path = is_path_start(tokens, index - 1);
    }
    if (!in_path && is_qualifier(tokens, index) && matches_qualifier(token, qualifiers)) {
      text += ". ";
      ++index;
      continue;
    }
    text +=
        token.kind == TokenKind::Word && !in_path ? to_lower(token.text) : std::string(token.text);
    text += ' ';
  }
  return text;
}

}  // namespace drumlin

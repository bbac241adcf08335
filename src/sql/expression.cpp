#include "sql/expression.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/text.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

constexpr LexicalRules backslash_escape_rules{.backslash_escapes = true};

bool is_identifier_token(const SqlToken& token) {
  return token.kind == TokenKind::Word || token.kind == TokenKind::QuotedName;
}

/// Whether `sql` ends outside any string literal under `rules`.
bool has_only_closed_strings(std::string_view sql, LexicalRules rules) {
  const std::string terminated = std::string(sql) + "\n;";
  return strip_terminator(terminated, rules).size() < terminated.size();
}

/// `strip_terminator` for a query of unknown dialect. If backslash escapes determine whether a
/// semicolon is inside a string, the rules under which every string is closed apply. If that is
/// ambiguous, nothing is removed.
std::string_view strip_terminator_for_any_dialect(std::string_view query) {
  const std::string_view plain = strip_terminator(query, standard_lexical_rules);
  const std::string_view escaped =
      query.contains('\\') ? strip_terminator(query, backslash_escape_rules) : plain;
  if (plain.size() == escaped.size() || !has_only_closed_strings(query, backslash_escape_rules)) {
    return plain;
  }
  return has_only_closed_strings(query, standard_lexical_rules) && plain.size() > escaped.size()
             ? plain
             : escaped;
}

}  // namespace

int get_depth_change(const SqlToken& token) {
  if (token.kind != TokenKind::Symbol) {
    return 0;
  }
  return std::string_view("([{").contains(token.text)   ? 1
         : std::string_view(")]}").contains(token.text) ? -1
                                                        : 0;
}

std::vector<std::string> split_sql_list(std::string_view text, LexicalRules rules) {
  std::vector<std::string> items;
  std::string item;
  int depth = 0;
  SqlLexer lexer(text, rules);
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    depth += get_depth_change(*token);
    if (depth == 0 && token->matches_word(",")) {
      items.emplace_back(trim_whitespace(item));
      item.clear();
    } else {
      item += token->kind == TokenKind::Comment ? " " : token->text;
    }
  }
  if (!trim_whitespace(item).empty()) {
    items.emplace_back(trim_whitespace(item));
  }
  return items;
}

bool contains_identifier(std::string_view sql, std::string_view name) {
  const auto contains_name = [&](LexicalRules rules) {
    SqlLexer lexer(sql, rules);
    while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
      if (is_identifier_token(*token) &&
          equals_ignoring_case(as_identifier(token->text).value_or(""), name)) {
        return true;
      }
    }
    return false;
  };
  // The dialect is unknown here, so `name` is searched for both with and without backslash escapes.
  return contains_name(standard_lexical_rules) ||
         (sql.contains('\\') && has_only_closed_strings(sql, backslash_escape_rules) &&
          contains_name(backslash_escape_rules));
}

std::string parenthesize_query(std::string_view query) {
  return fmt::format("(\n{}\n)", strip_terminator_for_any_dialect(query));
}

std::string render_conjunction(std::span<const std::string> conditions) {
  return conditions.empty() ? "true" : fmt::format("({})", fmt::join(conditions, ") and ("));
}

std::string render_disjunction(std::span<const std::string> conditions) {
  return conditions.empty() ? "false" : fmt::format("({})", fmt::join(conditions, ") or ("));
}

}  // namespace drumlin

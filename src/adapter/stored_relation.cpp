#include "adapter/stored_relation.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

#include "common/text.h"
#include "sql/expression.h"
#include "sql/syntax.h"

namespace drumlin {
namespace {

using Tokens = std::span<const SqlToken>;

bool matches_any_word(const SqlToken& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return token.matches_word(word); });
}

/// Returns the index of the first of `words` outside any parentheses, or the size of `tokens`.
std::size_t find_outer_word(Tokens tokens, std::initializer_list<std::string_view> words) {
  int depth = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (depth == 0 && matches_any_word(tokens[index], words)) {
      return index;
    }
    depth += get_depth_change(tokens[index]);
  }
  return tokens.size();
}

std::string_view get_source_text(Tokens tokens) {
  return tokens.empty() ? std::string_view()
                        : std::string_view(tokens.front().text.begin(), tokens.back().text.end());
}

/// Returns the entries of the column list, which is the first parenthesized list of `tokens` that
/// is not a clustering key.
std::vector<Tokens> split_column_list(Tokens tokens) {
  if (const std::size_t cluster = find_outer_word(tokens, {"cluster", "("});
      cluster + 2 < tokens.size() && tokens[cluster + 1].matches_word("by")) {
    tokens = tokens.subspan(std::min(tokens.size(), find_outer_word(tokens, {"("}) + 1));
    tokens = tokens.subspan(std::min(tokens.size(), find_outer_word(tokens, {")"}) + 1));
  }
  tokens = tokens.subspan(std::min(tokens.size(), find_outer_word(tokens, {"("}) + 1));
  tokens = tokens.first(find_outer_word(tokens, {")"}));
  std::vector<Tokens> entries;
  while (!tokens.empty()) {
    const std::size_t length = find_outer_word(tokens, {","});
    if (length > 0) {
      entries.push_back(tokens.first(length));
    }
    tokens = tokens.subspan(std::min(tokens.size(), length + 1));
  }
  return entries;
}

std::string get_column_name(const SqlToken& token) {
  return as_identifier(token.text).value_or(std::string(token.text));
}

void add_table_column(StoredRelation& table, Tokens entry, const Syntax& syntax) {
  if (matches_any_word(entry.front(), {"constraint", "primary", "unique", "foreign", "check"})) {
    return;
  }
  const std::string name = get_column_name(entry.front());
  const Tokens rest = entry.subspan(1);
  std::size_t type_length =
      find_outer_word(rest, {"collate", "default", "not", "primary", "unique", "generated", "as",
                             "check", "references", "using", "comment", "autoincrement"});
  if (const std::size_t with = find_outer_word(rest, {"with"});
      with + 1 < type_length && !rest[with + 1].matches_word("time")) {
    type_length = with;
  }
  table.columns.push_back(syntax.make_column(name, get_source_text(rest.first(type_length))));
  if (std::ranges::any_of(rest,
                          [](const SqlToken& token) { return token.matches_word("collate"); })) {
    table.collated_columns.insert(name);
  }
  if (find_outer_word(rest, {"as"}) < rest.size()) {
    table.obstacle = fmt::format("has the generated column {}", name);
  }
}

}  // namespace

StoredRelation parse_relation_definition(Relation relation, std::string_view definition,
                                         const Syntax& syntax) {
  std::vector<SqlToken> all_tokens;
  SqlLexer lexer(definition, syntax.get_lexical_rules());
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    all_tokens.push_back(*token);
  }
  const Tokens tokens = all_tokens;
  StoredRelation stored{.relation = std::move(relation), .definition = std::string(definition)};
  const std::size_t kind_index = find_outer_word(tokens, {"table", "view"});
  if (kind_index == tokens.size()) {
    stored.obstacle = "is neither a table nor a view";
    return stored;
  }
  if (tokens[kind_index].matches_word("view")) {
    stored.relation.kind = RelationKind::View;
    const std::size_t as_index = find_outer_word(tokens, {"as"});
    for (const Tokens entry : split_column_list(tokens.first(as_index))) {
      stored.columns.push_back(syntax.make_column(get_column_name(entry.front()), DataType()));
    }
    stored.view_query = get_source_text(tokens.subspan(std::min(tokens.size(), as_index + 1)));
  } else {
    stored.relation.kind = RelationKind::Table;
    for (const Tokens entry : split_column_list(tokens)) {
      add_table_column(stored, entry, syntax);
    }
  }
  for (const SqlToken& modifier : tokens.first(kind_index)) {
    if (!matches_any_word(modifier, {"create", "or", "replace", "transient", "secure"})) {
      stored.obstacle = fmt::format("is a {} of the kind {}", to_lower(tokens[kind_index].text),
                                    to_lower(modifier.text));
    }
  }
  return stored;
}

}  // namespace drumlin

#include "ingest/declared_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "adapter/translation.h"
#include "sql/expression.h"

namespace drumlin {

TypeDeclaration split_type_declaration(std::string_view text) {
  static constexpr std::array clause_keywords = {"not",     "null",    "primary",    "unique",
                                                 "check",   "default", "references", "constraint",
                                                 "collate", "comment"};
  SqlLexer lexer(text, standard_lexical_rules);
  lexer.read_significant_token();
  int depth = 0;
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    depth += get_depth_change(*token);
    if (depth == 0 && std::ranges::any_of(clause_keywords, [&](const char* word) {
          return token->matches_word(word);
        })) {
      const auto offset = static_cast<std::size_t>(token->text.begin() - text.begin());
      return {.type = std::string(trim_whitespace(text.substr(0, offset))),
              .clauses = std::string(text.substr(offset))};
    }
  }
  return {.type = std::string(text)};
}

Columns resolve_declared_types(Session& warehouse, std::span<const DeclaredColumn> declared,
                               std::string_view setting) {
  const Dialect& dialect = warehouse.get_dialect();
  std::map<std::string, std::size_t> positions;
  std::vector<std::string> casts;
  for (const DeclaredColumn& column : declared) {
    if (positions.try_emplace(column.type, casts.size()).second) {
      casts.push_back(fmt::format("cast(null as {}) as type_{}",
                                  translate_type_name(dialect, dialect.translate_type(column.type)),
                                  casts.size()));
    }
  }
  Columns columns;
  try {
    const Columns resolved =
        casts.empty() ? Columns() : warehouse.describe_query("select " + join_strings(casts, ", "));
    for (const DeclaredColumn& column : declared) {
      columns.push_back(
          dialect.make_column(column.name, resolved.at(positions.at(column.type)).type));
    }
  } catch (Error& error) {
    error.message = fmt::format("cannot resolve the types in {}: {}", setting, error.message);
    throw;
  }
  return columns;
}

}  // namespace drumlin

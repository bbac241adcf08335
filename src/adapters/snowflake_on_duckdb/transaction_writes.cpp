#include "adapters/snowflake_on_duckdb/transaction_writes.h"

#include "common/text.h"

namespace drumlin {
namespace {

/// Returns the first part of the first qualified name in `text`, or empty text.
std::string_view find_first_qualifier(std::string_view text) {
  SqlLexer lexer(text, standard_lexical_rules);
  std::string_view previous;
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    if (token->matches_word(".")) {
      return previous;
    }
    previous = token->text;
  }
  return "";
}

}  // namespace

std::optional<DatabaseWrite> find_database_write(const StatementSummary& statement) {
  constexpr std::size_t qualified_part_count = 3;
  std::string_view qualifier;
  if (statement.command == SqlCommand::Annotate ||
      (statement.is_ddl() && statement.object_type == "schema")) {
    qualifier = find_first_qualifier(statement.remainder);
  } else if (!statement.targets.empty() &&
             statement.targets.front().size() == qualified_part_count) {
    qualifier = statement.targets.front().front();
  }
  std::string database = to_lower(as_identifier(qualifier).value_or("temp"));
  if (statement.is_temporary || database == "temp") {
    return std::nullopt;
  }
  return DatabaseWrite{.database = std::move(database),
                       .creates_object = statement.command == SqlCommand::Create};
}

}  // namespace drumlin

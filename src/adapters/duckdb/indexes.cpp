#include "adapters/duckdb/indexes.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapters/duckdb/duckdb.h"
#include "sql/expression.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

/// Runs `query`, a select from one of DuckDB's catalog functions, filtered to `table`.
std::vector<List> query_catalog_rows(Session& session, std::string_view query,
                                     const Relation& table) {
  const Dialect& dialect = session.get_dialect();
  return session
      .execute_sql(fmt::format("{} where lower(database_name) = lower({}) and lower(schema_name) = "
                               "lower({}) and lower(table_name) = lower({})",
                               query, dialect.render_literal(table.database),
                               dialect.render_literal(table.schema),
                               dialect.render_literal(table.identifier)))
      .rows;
}

/// Returns the text from the first `(` of `statement`, a `create` statement from the catalog. The
/// preceding table name is unusable because it omits the database.
std::string extract_definition(const std::string& statement) {
  SqlLexer lexer(statement, get_duckdb_dialect().get_lexical_rules());
  std::optional<SqlToken> token = lexer.read_token();
  while (!token.value().matches_word("(")) {
    token = lexer.read_token();
  }
  return {token->text.begin(), std::string_view(statement).end()};
}

/// A dropped index still blocks changes to its columns until the transaction commits, so `table` is
/// re-created with its constraints, comments and rows, but without indexes.
void recreate_table_without_indexes(Session& session, const Relation& table,
                                    const Columns& columns) {
  const List entry =
      query_catalog_rows(session, "select sql, comment from duckdb_tables()", table).at(0);
  std::vector<List> comments =
      query_catalog_rows(session, "select column_name, comment from duckdb_columns()", table);
  comments.push_back({"", entry[1]});

  const Relation rows =
      session.stage_query(table, "__dbt_rows", "select * from " + table.render_name()).relation;
  session.execute_sql(fmt::format("create or replace table {} {}", table.render_name(),
                                  extract_definition(entry[0].to_str())),
                      0);
  for (const List& comment : comments) {
    if (comment[1].has_value()) {
      session.apply_step(SetComment{
          .relation = table, .column = comment[0].to_str(), .text = comment[1].to_str()});
    }
  }
  session.apply_step(
      InsertRows{.table = table, .columns = columns, .query = "from " + rows.render_name()});
}

}  // namespace

std::vector<ForeignKey> list_duckdb_foreign_keys(Session& session) {
  const QueryResult found = session.execute_sql(
      "select distinct database_name, schema_name, table_name, referenced_table "
      "from duckdb_constraints() "
      "where constraint_type = 'FOREIGN KEY' and lower(table_name) <> lower(referenced_table)");
  std::vector<ForeignKey> keys;
  for (const List& row : found.rows) {
    const Relation from{.database = row[0].to_str(),
                        .schema = row[1].to_str(),
                        .identifier = row[2].to_str(),
                        .kind = RelationKind::Table};
    keys.push_back({.from = from, .to = from.with_identifier(row[3].to_str())});
  }
  return keys;
}

std::vector<std::string> run_without_duckdb_indexes(Session& session, const Relation& table,
                                                    const std::function<void()>& change) {
  const std::vector<List> indexes =
      query_catalog_rows(session, "select index_name, is_unique, sql from duckdb_indexes()", table);
  if (indexes.empty()) {
    change();
    return {};
  }
  const Columns old_columns = session.get_columns(table);
  recreate_table_without_indexes(session, table, old_columns);
  change();
  const Columns new_columns = session.get_columns(table);

  std::vector<std::string> dropped_indexes;
  for (const List& index : indexes) {
    const std::string index_columns(strip_terminator(extract_definition(index[2].to_str()),
                                                     get_duckdb_dialect().get_lexical_rules()));
    if (std::ranges::any_of(old_columns, [&](const Column& column) {
          return find_column(new_columns, column.name) == nullptr &&
                 contains_identifier(index_columns, column.name);
        })) {
      dropped_indexes.push_back(index_columns);
    } else {
      session.execute_sql(
          fmt::format("create {}index {} on {} {}", index[1].is_truthy() ? "unique " : "",
                      get_duckdb_dialect().quote_identifier(index[0].to_str()), table.render_name(),
                      index_columns),
          0);
    }
  }
  return dropped_indexes;
}

}  // namespace drumlin

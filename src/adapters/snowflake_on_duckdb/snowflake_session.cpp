#include "adapters/snowflake_on_duckdb/snowflake_session.h"

#include <fmt/format.h>

#include "adapters/snowflake_on_duckdb/session_catalog.h"
#include "adapters/snowflake_on_duckdb/translator.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

using translation::StatementKind;

/// Returns the value that Snowflake's driver gives for `cell`, whose Snowflake type is `type`.
Value convert_cell(const Value& cell, const DataType& type) {
  if (!cell.has_value()) {
    return cell;
  }
  if (type.category == TypeCategory::Decimal && type.scale == 0 && !cell.is_int()) {
    return make_integer(cell.to_str());
  }
  if (type.has_time_zone && cell.is_dict()) {
    return cell["instant"];
  }
  if (type.name != "ARRAY" || !cell.is_list()) {
    return cell;
  }
  std::vector<std::string> elements;
  for (const Value& element : cell.as_list()) {
    elements.push_back(element.has_value() ? element.to_str() : "undefined");
  }
  return fmt::format("[{}]", join_strings(elements, ","));
}

/// Gives `result` the types and values that Snowflake's driver returns for `translated`.
void convert_result(const translation::Translation& translated, QueryResult& result) {
  for (std::size_t index = 0; index < result.columns.size(); ++index) {
    // DuckDB's result does not distinguish JSON from text in a list.
    DataType& type = result.columns[index].type;
    type = translated.columns.size() == result.columns.size()
               ? describe_translated_type(translated.columns[index].type)
               : get_snowflake_translator().get_source_type(type);
  }
  for (List& row : result.rows) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      row[index] = convert_cell(row[index], result.columns[index].type);
    }
  }
}

}  // namespace

translation::Translation SnowflakeSession::translate_statement(Session& session,
                                                               std::string_view statement) const {
  translation::Translation translated =
      translation::translate_statement(statement, state_, SessionCatalog(&session, functions_));
  require_translation(translated, statement);
  return translated;
}

std::string SnowflakeSession::translate_query(Session& session, std::string_view query) {
  translation::Translation translated = translate_statement(session, query);
  if (translated.kind != StatementKind::Query) {
    throw Error("syntax error: the SQL must be a query, not another kind of statement")
        .with_kind(ErrorKind::Database)
        .with_code(ErrorCode::SqlSyntax);
  }
  return std::move(translated.sql);
}

std::string SnowflakeSession::translate_expression(Session& session, std::string_view expression,
                                                   std::span<const ExpressionInput> inputs) {
  std::vector<translation::ExpressionSource> sources;
  for (const ExpressionInput& input : inputs) {
    sources.push_back(
        {.alias = to_upper(input.alias), .columns = to_stored_columns(input.columns)});
  }
  translation::Translation translated = translation::translate_expressions(
      expression, sources, state_, SessionCatalog(&session, functions_));
  require_translation(translated, expression);
  return std::move(translated.sql);
}

QueryResult SnowflakeSession::execute_statement(Session& session, std::string_view statement,
                                                std::size_t max_rows) {
  const translation::Translation translated = translate_statement(session, statement);
  const DatabaseWrite function_write{.database = to_lower(translated.target.database)};
  QueryResult result;
  switch (translated.kind) {
    case StatementKind::Transaction:
      // Snowflake ignores a `begin` inside a transaction, and a `commit` outside one.
      if (translated.sql.starts_with("begin") != session.is_in_transaction()) {
        session.execute_sql(translated.sql, 0);
      }
      break;
    case StatementKind::CreateDatabase:
    case StatementKind::DropDatabase:
      change_database(translated);
      break;
    case StatementKind::CreateFunction:
      run_source_write(session, function_write,
                       [&] { functions_.create_function(session, translated, statement); });
      is_altered_ = true;  // It may be temporary.
      break;
    case StatementKind::DropFunction:
      run_source_write(session, function_write,
                       [&] { functions_.drop_function(session, translated); });
      break;
    default:
      for (const std::string_view part : split_statements(translated.sql, standard_lexical_rules)) {
        run_source_write(session,
                         find_database_write(classify_statement(part, standard_lexical_rules)),
                         [&] { result = session.execute_sql(part, max_rows); });
      }
  }
  if (translated.session) {
    state_ = *translated.session;
    is_altered_ = true;
  }
  convert_result(translated, result);
  return result;
}

void SnowflakeSession::run_source_write(Session& session,
                                        const std::optional<DatabaseWrite>& target,
                                        const std::function<void()>& write) {
  if (transaction_.conflicts_with(target)) {
    // Through the session, which rejects a commit of rows that an audit has yet to check.
    session.execute_sql("commit", 0);
    session.execute_sql("begin", 0);
  }
  transaction_.is_executing_source = true;
  try {
    write();
  } catch (...) {
    transaction_.is_executing_source = false;
    throw;
  }
  transaction_.is_executing_source = false;
}

void SnowflakeSession::change_database(const translation::Translation& translated) {
  const std::string& name = translated.target.database;
  if (is_read_only_) {
    throw Error(
        fmt::format("cannot create or drop the database {}: the connection is read-only", name))
        .with_code(ErrorCode::ReadOnlyConnection);
  }
  const bool is_creation = translated.kind == StatementKind::CreateDatabase;
  const bool exists = databases_.has_database(name);
  if (exists == is_creation && !translated.has_existence_clause && !translated.replaces_existing) {
    throw Error(fmt::format("database {} {}", name, exists ? "already exists" : "does not exist"))
        .with_kind(ErrorKind::Database);
  }
  if (exists && (!is_creation || translated.replaces_existing)) {
    databases_.drop_database(name);
  }
  if (is_creation) {
    databases_.create_database(name);
  }
}

}  // namespace drumlin

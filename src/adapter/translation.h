#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/session.h"
#include "common/error.h"

// The boundary between the SQL of a project (source SQL) and the SQL that a session executes.
// Source SQL crosses it exactly once. If the session's dialect has no SqlTranslator, each function
// returns its input.
namespace drumlin {

/// A table whose columns an expression can read, with or without `alias`.
struct ExpressionInput {
  std::string alias;
  Columns columns;  ///< With the types of the executing dialect.
};

/// Returns the columns of a relation, with the source dialect's types, or nullopt if unknown.
using ColumnLookup = std::function<std::optional<Columns>(const Relation&)>;

/// The translation of a query that is not about to run, whose tables may not exist yet.
struct TranslationPreview {
  /// Unset if there are `errors`, or if the translation depends on a table that is unknown.
  std::optional<std::string> sql;
  Columns columns;            ///< With the source dialect's types. Empty if unknown.
  std::vector<Error> errors;  ///< Those that do not depend on an unknown table.
};

/// What a query will be able to read when it runs.
struct PreviewContext {
  const Target& target;
  Session* session = nullptr;  ///< Null if the command is offline.
  ColumnLookup find_columns;
  /// Whether the project may create a function of this name before the query runs.
  std::function<bool(std::string_view)> may_create_function;
};

/// The part of translation that needs no connection. Thread-safe.
class SqlTranslator {
 public:
  virtual ~SqlTranslator() = default;

  virtual const Dialect& get_source_dialect() const = 0;

  /// Returns the executing dialect's name for a type of the source dialect. Throws if it has none.
  virtual std::string translate_type_name(std::string_view source_type) const = 0;

  /// Returns the source dialect's type for values of the executing dialect's `type`.
  virtual DataType get_source_type(const DataType& type) const = 0;

  virtual TranslationPreview preview_query(std::string_view query,
                                           const PreviewContext& context) const = 0;

  /// Whether `type` encodes a source type, so that a plain cast cannot produce its values.
  virtual bool is_encoded_type(const DataType& type) const = 0;

  /// Converts `column`, which was read from a file, to the encoded `type`.
  virtual std::string render_encoding(const Column& column, const DataType& type) const = 0;
};

/// One connection's session of the source warehouse: its current schema, variables and functions.
/// Each method queries through `session`, which owns that connection. SQL without an exact
/// translation causes an Error whose location has a line and a column but no file, and whose
/// `additional_errors` list the other causes.
class SourceSession {
 public:
  virtual ~SourceSession() = default;

  virtual std::string translate_query(Session& session, std::string_view query) = 0;
  virtual std::string translate_expression(Session& session, std::string_view expression,
                                           std::span<const ExpressionInput> inputs) = 0;
  virtual QueryResult execute_statement(Session& session, std::string_view statement,
                                        std::size_t max_rows) = 0;
};

/// Whether the project's SQL is translated before `session` executes it. Does not connect.
bool is_translating(const Session& session);

/// Returns the lexical rules of the project's SQL.
LexicalRules get_source_lexical_rules(const Session& session);

/// Returns the dialect in which the projects that run on `dialect` are written.
const Dialect& get_source_dialect(const Dialect& dialect);

/// Translates one query against the session's current catalog.
std::string translate_query(Session& session, std::string_view query);

/// Translates a condition, an expression or a list of expressions that reads the columns of
/// `inputs`.
std::string translate_expression(Session& session, std::string_view expression,
                                 std::span<const ExpressionInput> inputs = {});

/// Returns the name in `dialect` of a type that a project declares.
std::string translate_type_name(const Dialect& dialect, std::string_view source_type);

/// Returns `columns`, which are described in `dialect`, with the types that a project expects.
Columns get_source_columns(const Dialect& dialect, Columns columns);

/// Like `Session::execute_sql`, for source SQL. Each statement is translated after the previous one
/// has run, because it may read a table that the previous one creates.
QueryResult execute_source_sql(Session& session, std::string_view sql,
                               std::size_t max_rows = all_rows);

/// Like `Session::describe_query`, for source SQL and with source types.
Columns describe_source_query(Session& session, std::string_view query);

}  // namespace drumlin

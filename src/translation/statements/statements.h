#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parser/parser.h"
#include "translation/queries/scope.h"

namespace drumlin::translation {

/// The statement that is being parsed and translated. Syntax errors throw `ParseException`.
struct Statement {
  SqlParser& parser;
  Context& context;
  Scope& root;  ///< The empty parent of all scopes.
  Translation& result;

  /// Returns the origin from `begin` to the last consumed token.
  Origin get_origin_from(std::uint32_t begin) const {
    return {context, parser.get_span_from(begin)};
  }
  /// Rejects the remainder of the statement as `construct`, and consumes it.
  void reject_remainder(std::string construct, std::string_view reason = "");
  /// Consumes the remainder of a statement that has no local meaning.
  void ignore_remainder();
  bool is_at_end() const { return parser.is_at_end() || parser.is_at(";"); }

  /// Reads a qualified name or `identifier(...)`.
  ast::Identifiers read_name();
  ObjectName read_relation_name() { return context.qualify_name(read_name()); }
  /// Reads `[database.]schema`.
  ObjectName read_schema_name();
  /// Renders the name under which DuckDB stores `relation`.
  std::string render_relation(const ObjectName& relation);
  bool has_relation(const ObjectName& relation) const {
    return context.catalog->find_columns(context.get_stored_name(relation)).has_value();
  }
  /// Appends one DuckDB statement to the result.
  void append_sql(std::string_view sql);
  /// Returns the session that follows this statement, for modification.
  Session& modify_session();
  /// Makes `query` the result of the statement.
  void assign_query(const TranslatedQuery& query);
};

/// Translates the statement at the position of the parser.
void translate_any_statement(Statement& statement);

// Each of these starts after the first keyword of its statement.

// modifications.cpp
void translate_insert(Statement& statement);
void translate_update(Statement& statement);
void translate_delete(Statement& statement);
void translate_merge(Statement& statement);
void translate_truncate(Statement& statement);

// create.cpp
void translate_create(Statement& statement);

// alter.cpp
void translate_alter(Statement& statement);
void translate_drop(Statement& statement);
void translate_comment(Statement& statement);

// session.cpp
void translate_use(Statement& statement);
void translate_set(Statement& statement);
void translate_unset(Statement& statement);
/// Starts after `alter session`.
void translate_alter_session(Statement& statement);

// show.cpp
void translate_show(Statement& statement);
void translate_describe(Statement& statement);

/// Consumes the type of an object that has no local equivalent and affects no data, such as a
/// warehouse or a tag.
bool accept_irrelevant_object_type(SqlParser& parser);
/// Consumes `table`, `view` or one of their variants, and returns DuckDB's keyword for it. Returns
/// an empty string for another type.
std::string_view accept_relation_type(SqlParser& parser);

}  // namespace drumlin::translation

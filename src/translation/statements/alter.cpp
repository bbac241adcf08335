// `alter`, `drop` and `comment`.
#include <fmt/format.h>

#include <utility>

#include "common/text.h"
#include "translation/function_rule.h"
#include "translation/queries/expressions.h"
#include "translation/queries/user_functions.h"
#include "translation/statements/column_definitions.h"

namespace drumlin::translation {
namespace {

/// Ignores the remaining properties, unless one of them affects values.
void ignore_properties(Statement& statement) {
  while (!statement.is_at_end()) {
    reject_policy(statement);
    if (statement.parser.is_at_any({"default_ddl_collation", "rename", "swap"})) {
      statement.reject_remainder("ALTER with " + to_upper(statement.parser.peek_token().key));
      return;
    }
    statement.parser.skip_group();
  }
  if (statement.result.sql.empty()) {
    statement.ignore_remainder();
  }
}

/// `alter table` or `alter view`, after the keyword.
class RelationModifier {
 public:
  RelationModifier(Statement& statement, std::string_view keyword)
      : statement_(statement), parser_(statement.parser), keyword_(keyword) {
    statement.result.has_existence_clause = parser_.accept_keys({"if", "exists"});
    target_ = statement.result.target = statement.read_relation_name();
  }

  void translate_action() {
    if (statement_.result.has_existence_clause && !statement_.has_relation(target_)) {
      statement_.ignore_remainder();
    } else if (parser_.accept_keys({"rename", "to"})) {
      rename_relation();
    } else if (parser_.accept_keys({"swap", "with"})) {
      swap_tables();
    } else if (parser_.accept_keys({"rename", "column"})) {
      const std::string old_name = read_column_name();
      parser_.expect_key("to");
      append_action(fmt::format("rename column {} to {}", old_name, read_column_name()));
    } else if (is_at_irrelevant_action()) {
      ignore_properties(statement_);
    } else if (parser_.accept_key("add")) {
      add_columns();
    } else if (parser_.accept_key("drop")) {
      drop_columns();
    } else if (parser_.accept_any({"alter", "modify"})) {
      alter_columns();
    } else {
      statement_.reject_remainder("ALTER TABLE " + to_upper(parser_.peek_token().key));
    }
  }

 private:
  bool is_at_irrelevant_action() const {
    if (parser_.is_at_any({"set", "unset", "cluster", "recluster", "suspend", "resume"})) {
      return true;
    }
    const auto is_followed_by = [&](std::string_view first, std::string_view second) {
      return parser_.is_at(first, 1) && parser_.is_at(second, 2);
    };
    return parser_.is_at_any({"add", "drop", "alter", "modify", "rename"}) &&
           (parser_.is_at("unique", 1) ||
            (parser_.is_at("constraint", 1) && !parser_.is_at("check", 3)) ||
            is_followed_by("primary", "key") || is_followed_by("foreign", "key") ||
            is_followed_by("search", "optimization") || is_followed_by("clustering", "key") ||
            is_followed_by("row", "access") || is_followed_by("all", "row"));
  }

  std::string read_column_name() { return quote_name(fold_name(parser_.read_identifier())); }

  void append_action(std::string_view action) {
    append_action(statement_.render_relation(target_), action);
  }
  void append_action(std::string_view relation, std::string_view action) {
    statement_.append_sql(fmt::format("alter {} {} {}", keyword_, relation, action));
  }

  bool is_temporary(const ObjectName& relation) const {
    return statement_.context.session->temporary_relations.contains(relation);
  }

  /// Reads the name of another relation. Rejects it if DuckDB cannot rename the target to it.
  ObjectName read_sibling_name() {
    const std::uint32_t begin = parser_.get_begin();
    ObjectName name = statement_.read_relation_name();
    if (name.database != target_.database || name.schema != target_.schema) {
      statement_.get_origin_from(begin).reject_unsupported("RENAME or SWAP across schemas");
    }
    return name;
  }

  void rename_relation() {
    const ObjectName new_name = read_sibling_name();
    append_action("rename to " + quote_name(new_name.name));
    if (is_temporary(target_)) {
      statement_.modify_session().temporary_relations.erase(target_);
      statement_.modify_session().temporary_relations.insert(new_name);
    }
  }

  void swap_tables() {
    const ObjectName other = read_sibling_name();
    if (is_temporary(other) != is_temporary(target_)) {
      statement_.get_origin_from(0).reject_unsupported("SWAP with a temporary table");
    }
    if (!statement_.has_relation(other)) {
      statement_.get_origin_from(0).reject_missing(
          "unknown table", fmt::format("table {} does not exist", other.name));
    }
    ObjectName intermediate = statement_.context.get_stored_name(target_);
    intermediate.name += "__drumlin_swap";
    append_action("rename to " + quote_name(intermediate.name));
    append_action(statement_.render_relation(other), "rename to " + quote_name(target_.name));
    append_action(statement_.context.render_name(intermediate),
                  "rename to " + quote_name(other.name));
  }

  void add_columns() {
    parser_.accept_key("column");
    const bool has_parentheses = parser_.accept_key("(");
    do {
      parser_.accept_key("column");
      const bool is_conditional = parser_.accept_keys({"if", "not", "exists"});
      if (accept_table_constraint(statement_)) {
        continue;
      }
      // DuckDB cannot add a column with a constraint.
      ColumnDefinition column = read_column_definition(statement_);
      const bool is_not_null = std::exchange(column.is_not_null, false);
      if (!column.type) {
        parser_.reject_token("a type");
      }
      append_action(fmt::format("add column {}{}", is_conditional ? "if not exists " : "",
                                column.render_sql()));
      if (is_not_null) {
        append_action(fmt::format("alter column {} set not null", quote_name(column.name)));
      }
    } while (parser_.accept_key(","));
    if (has_parentheses) {
      parser_.expect_key(")");
    }
  }

  void drop_columns() {
    parser_.accept_key("column");
    const bool is_conditional = parser_.accept_keys({"if", "exists"});
    do {
      parser_.accept_key("column");
      append_action(
          fmt::format("drop column {}{}", is_conditional ? "if exists " : "", read_column_name()));
    } while (parser_.accept_key(","));
  }

  void alter_columns() {
    const bool has_parentheses = parser_.accept_key("(");
    do {
      parser_.accept_key("column");
      alter_column(read_column_name());
    } while (parser_.accept_key(","));
    if (has_parentheses) {
      parser_.expect_key(")");
    }
    if (statement_.result.sql.empty()) {
      statement_.ignore_remainder();
    }
  }

  void alter_column(const std::string& name) {
    const std::string prefix = "alter column " + name;
    if (parser_.accept_keys({"set", "not", "null"}) || parser_.accept_keys({"not", "null"})) {
      append_action(prefix + " set not null");
    } else if (parser_.accept_keys({"drop", "not", "null"})) {
      append_action(prefix + " drop not null");
    } else if (parser_.accept_keys({"drop", "default"})) {
      append_action(prefix + " drop default");
    } else if (parser_.accept_key("comment")) {
      statement_.append_sql(fmt::format("comment on column {}.{} is {}",
                                        statement_.render_relation(target_), name,
                                        quote_text(parser_.read_string())));
    } else if (parser_.accept_keys({"set", "default"})) {
      statement_.reject_remainder("ALTER COLUMN SET DEFAULT");
    } else if (parser_.accept_keys({"set", "data", "type"}) || parser_.accept_key("type") ||
               !parser_.is_at_any({"set", "unset"})) {
      change_column_type(name);
    } else {
      while (!statement_.is_at_end() && !parser_.is_at_any({",", ")"})) {
        reject_policy(statement_);
        parser_.skip_group();
      }
    }
  }

  /// Snowflake changes only a length or a precision, so no value is rounded.
  void change_column_type(const std::string& name) {
    const ast::Span span = parser_.parse_type_name();
    const Origin origin{statement_.context, span};
    const Type type = resolve_type(origin, parser_.get_text(span));
    const auto columns =
        statement_.context.catalog->find_columns(statement_.context.get_stored_name(target_));
    for (const StoredColumn& column : columns.value_or(std::vector<StoredColumn>())) {
      const std::optional<StoredType> stored = parse_stored_type(column.duckdb_type);
      if (equals_ignoring_case(quote_name(column.name), name) && stored &&
          !type.is(TypeKind::Unknown) &&
          (stored->type.kind != type.kind || stored->type.scale != type.scale)) {
        origin.reject_invalid(
            "column type",
            fmt::format("cannot change column {} from type {} to {}", column.name,
                        describe_stored_type(column.duckdb_type), render_snowflake_type(type)));
      }
    }
    append_action(fmt::format("alter column {} set data type {}", name, render_duckdb_type(type)));
  }

  Statement& statement_;
  SqlParser& parser_;
  std::string_view keyword_;
  ObjectName target_;
};

void drop_function(Statement& statement) {
  SqlParser& parser = statement.parser;
  statement.result.kind = StatementKind::DropFunction;
  statement.result.target = statement.read_relation_name();
  statement.context.render_name(statement.result.target);  // The database must be attached.
  FunctionDefinition definition;
  parser.expect_key("(");
  while (!parser.accept_key(")")) {
    const ast::Span span = parser.parse_type_name();
    definition.parameters.push_back(
        {.type = resolve_type({statement.context, span}, parser.get_text(span))});
    parser.accept_key(",");
  }
  statement.result.function_signature = definition.render_signature();
}

}  // namespace

void translate_alter(Statement& statement) {
  SqlParser& parser = statement.parser;
  if (parser.accept_key("session")) {
    translate_alter_session(statement);
  } else if (const std::string_view keyword = accept_relation_type(parser); !keyword.empty()) {
    RelationModifier(statement, keyword).translate_action();
  } else if (accept_irrelevant_object_type(parser)) {
    statement.ignore_remainder();
  } else if (parser.accept_any({"schema", "database", "function"})) {
    ignore_properties(statement);
  } else {
    statement.reject_remainder("statement ALTER " + to_upper(parser.peek_token().key));
  }
}

void translate_drop(Statement& statement) {
  SqlParser& parser = statement.parser;
  Translation& result = statement.result;
  if (accept_irrelevant_object_type(parser)) {
    statement.ignore_remainder();
    return;
  }
  const bool is_relation = !parser.is_at_any({"schema", "database", "function"});
  const std::string_view keyword =
      is_relation ? accept_relation_type(parser) : parser.read_token().key;
  if (keyword.empty()) {
    statement.reject_remainder("statement DROP " + to_upper(parser.peek_token().key));
    return;
  }
  result.has_existence_clause = parser.accept_keys({"if", "exists"});
  const std::string prefix =
      fmt::format("drop {} {}", keyword, result.has_existence_clause ? "if exists " : "");
  if (is_relation) {
    result.target = statement.read_relation_name();
    statement.append_sql(prefix + statement.render_relation(result.target));
    if (statement.context.session->temporary_relations.contains(result.target)) {
      statement.modify_session().temporary_relations.erase(result.target);
    }
  } else if (keyword == "schema") {
    // In Snowflake, `restrict` concerns only foreign keys.
    result.target = statement.read_schema_name();
    statement.append_sql(prefix + statement.context.render_name(result.target) + " cascade");
  } else if (keyword == "database") {
    result.kind = StatementKind::DropDatabase;
    result.target.database = fold_name(statement.read_name().back());
  } else {
    drop_function(statement);
  }
  parser.accept_any({"cascade", "restrict"});
}

void translate_comment(Statement& statement) {
  SqlParser& parser = statement.parser;
  const bool is_conditional = parser.accept_keys({"if", "exists"});
  parser.expect_key("on");
  const bool is_column = parser.accept_key("column");
  const std::string_view keyword = is_column ? "column" : accept_relation_type(parser);
  if (keyword.empty()) {
    statement.ignore_remainder();
    return;
  }
  ast::Identifiers name = statement.read_name();
  std::string column;
  if (is_column && name.size() > 1) {
    column = '.' + quote_name(fold_name(name.back()));
    name.pop_back();
  }
  const ObjectName relation = statement.result.target = statement.context.qualify_name(name);
  if (is_conditional && !statement.has_relation(relation)) {
    statement.ignore_remainder();
    return;
  }
  parser.expect_key("is");
  statement.append_sql(fmt::format("comment on {} {}{} is {}", keyword,
                                   statement.render_relation(relation), column,
                                   quote_text(parser.read_string())));
}

}  // namespace drumlin::translation

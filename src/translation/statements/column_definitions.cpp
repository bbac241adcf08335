#include "translation/statements/column_definitions.h"

#include <fmt/format.h>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/queries/expressions.h"

namespace drumlin::translation {
namespace {

bool is_definition_end(const Statement& statement) {
  return statement.is_at_end() || statement.parser.is_at_any({",", ")"});
}

/// Skips one property of a column or a constraint, and rejects one that affects values.
void skip_property(Statement& statement) {
  SqlParser& parser = statement.parser;
  reject_policy(statement);
  if (parser.is_at_any({"autoincrement", "identity", "collate", "check"}) ||
      (parser.is_at("as") && parser.is_at("(", 1))) {
    Origin{statement.context, parser.peek_token().span}.reject_unsupported(
        "column property " + to_upper(parser.peek_token().key));
  }
  parser.skip_group();
}

}  // namespace

std::string ColumnDefinition::render_sql() const {
  return fmt::format("{} {}{}{}", quote_name(name), render_duckdb_type(type.value_or(Type())),
                     default_sql.empty() ? "" : " default " + default_sql,
                     is_not_null ? " not null" : "");
}

ColumnDefinition read_column_definition(Statement& statement) {
  SqlParser& parser = statement.parser;
  ColumnDefinition column{.name = fold_name(parser.read_identifier())};
  if (!is_definition_end(statement) && !parser.is_at_any({"comment", "with", "masking", "tag"})) {
    const ast::Span span = parser.parse_type_name();
    column.type = resolve_type({statement.context, span}, parser.get_text(span));
  }
  while (!is_definition_end(statement)) {
    if (parser.accept_keys({"not", "null"})) {
      column.is_not_null = true;
    } else if (parser.accept_key("default")) {
      const ast::Expression& value = *parser.parse_expression(Precedence::Other);
      column.default_sql =
          coerce_value(statement.root.get_origin(value.span),
                       translate_expression(statement.root, value), column.type.value_or(Type()))
              .sql;
    } else if (!parser.accept_keys({"set", "default"})) {  // An action of a foreign key.
      skip_property(statement);
    }
  }
  return column;
}

bool accept_table_constraint(Statement& statement) {
  const SqlParser& parser = statement.parser;
  const bool is_constraint = parser.is_at_any({"constraint", "unique", "check"}) ||
                             (parser.is_at_any({"primary", "foreign"}) && parser.is_at("key", 1));
  while (is_constraint && !is_definition_end(statement)) {
    skip_property(statement);
  }
  return is_constraint;
}

void reject_policy(Statement& statement) {
  const SqlParser& parser = statement.parser;
  if (parser.is_at("policy", 1) &&
      parser.is_at_any({"masking", "access", "aggregation", "projection"})) {
    Origin{statement.context, parser.peek_token().span}.reject_unsupported(
        to_upper(parser.peek_token().key) + " POLICY", "it would hide or change values");
  }
}

}  // namespace drumlin::translation

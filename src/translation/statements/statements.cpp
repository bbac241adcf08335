#include "translation/statements/statements.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"

namespace drumlin::translation {
namespace {

struct StatementRule {
  std::string_view keyword;
  StatementKind kind;
  void (*translate)(Statement&);
};

void translate_explain(Statement& statement) {
  if (statement.parser.accept_key("using")) {
    statement.parser.read_identifier();
  }
  statement.append_sql("explain " +
                       translate_result_query(statement.root, *statement.parser.parse_query()).sql);
}

void translate_begin(Statement& statement) {
  statement.parser.accept_any({"transaction", "work"});
  if (statement.parser.accept_key("name")) {
    statement.parser.read_identifier();
  }
  statement.append_sql("begin");
  if (!statement.is_at_end()) {
    statement.reject_remainder("Snowflake Scripting block");
  }
}

void translate_commit(Statement& statement) {
  statement.parser.accept_key("work");
  statement.append_sql("commit");
}

void translate_rollback(Statement& statement) {
  statement.parser.accept_key("work");
  statement.append_sql("rollback");
}

void ignore_statement(Statement& statement) { statement.ignore_remainder(); }

constexpr auto statement_rules = std::to_array<StatementRule>({
    {"insert", StatementKind::Modification, translate_insert},
    {"update", StatementKind::Modification, translate_update},
    {"delete", StatementKind::Modification, translate_delete},
    {"merge", StatementKind::Modification, translate_merge},
    {"truncate", StatementKind::Modification, translate_truncate},
    {"create", StatementKind::Definition, translate_create},
    {"alter", StatementKind::Definition, translate_alter},
    {"drop", StatementKind::Definition, translate_drop},
    {"comment", StatementKind::Definition, translate_comment},
    {"use", StatementKind::SessionChange, translate_use},
    {"set", StatementKind::SessionChange, translate_set},
    {"unset", StatementKind::SessionChange, translate_unset},
    {"show", StatementKind::Query, translate_show},
    {"describe", StatementKind::Query, translate_describe},
    {"desc", StatementKind::Query, translate_describe},
    {"explain", StatementKind::Query, translate_explain},
    {"begin", StatementKind::Transaction, translate_begin},
    {"start", StatementKind::Transaction, translate_begin},
    {"commit", StatementKind::Transaction, translate_commit},
    {"rollback", StatementKind::Transaction, translate_rollback},
    {"grant", StatementKind::NoOperation, ignore_statement},
    {"revoke", StatementKind::NoOperation, ignore_statement},
});

void skip_remainder(Statement& statement) {
  while (!statement.is_at_end()) {
    statement.parser.read_token();
  }
}

}  // namespace

void Statement::reject_remainder(std::string construct, std::string_view reason) {
  const std::uint32_t begin = parser.get_begin();
  while (!parser.is_at_end()) {
    parser.read_token();
  }
  const std::uint32_t end = parser.get_span_from(0).end;
  Origin{context, {.begin = std::min(begin, end), .end = end}}.reject_unsupported(
      std::move(construct), reason);
}

void Statement::ignore_remainder() {
  skip_remainder(*this);
  result.kind = StatementKind::NoOperation;
}

ast::Identifiers Statement::read_name() {
  if (!parser.is_at_any({"identifier", "table"}) || !parser.is_at("(", 1)) {
    return parser.read_qualified_name();
  }
  const std::uint32_t begin = parser.get_begin();
  parser.read_token();
  parser.read_token();
  ast::Expression call{.operands = {parser.parse_expression()}};
  parser.expect_key(")");
  call.span = parser.get_span_from(begin);
  return evaluate_identifier(root, call).value_or(ast::Identifiers(1));
}

ObjectName Statement::read_schema_name() {
  ast::Identifiers name = read_name();
  name.emplace_back();
  return context.qualify_name(name);
}

std::string Statement::render_relation(const ObjectName& relation) {
  return context.render_name(context.get_stored_name(relation));
}

void Statement::append_sql(std::string_view sql) {
  result.sql += result.sql.empty() ? "" : ";\n";
  result.sql += sql;
}

Session& Statement::modify_session() {
  return result.session ? *result.session : result.session.emplace(*context.session);
}

void Statement::assign_query(const TranslatedQuery& query) {
  result.sql = query.sql;
  if (!query.is_open) {
    for (const ResultColumn& column : query.columns) {
      result.columns.push_back({.name = column.name, .type = column.type});
    }
  }
}

void translate_any_statement(Statement& statement) {
  SqlParser& parser = statement.parser;
  const auto rule =
      std::ranges::find(statement_rules, parser.peek_token().key, &StatementRule::keyword);
  if (statement.is_at_end()) {
    statement.ignore_remainder();
  } else if (rule != statement_rules.end()) {
    parser.read_token();
    statement.result.kind = rule->kind;
    rule->translate(statement);
  } else if (parser.is_at_any({"select", "with", "values", "("})) {
    statement.assign_query(translate_result_query(statement.root, *parser.parse_query()));
  } else if (parser.is_kind(TokenKind::Word)) {
    statement.reject_remainder("statement " + to_upper(parser.peek_token().key));
  } else {
    parser.reject_token("a statement");
  }
  parser.expect_end();
}

bool accept_irrelevant_object_type(SqlParser& parser) {
  return parser.accept_any({"warehouse", "role", "user", "tag", "share", "stage"}) ||
         parser.accept_keys({"resource", "monitor"}) || parser.accept_keys({"database", "role"}) ||
         parser.accept_keys({"file", "format"});
}

std::string_view accept_relation_type(SqlParser& parser) {
  if (parser.accept_key("table") || parser.accept_keys({"dynamic", "table"})) {
    return "table";
  }
  return parser.accept_key("view") || parser.accept_keys({"materialized", "view"}) ? "view" : "";
}

}  // namespace drumlin::translation

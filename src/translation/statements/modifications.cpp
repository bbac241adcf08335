// `insert`, `update`, `delete`, `merge` and `truncate`.
#include <fmt/format.h>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/statements/statements.h"

namespace drumlin::translation {
namespace {

/// The table that a statement modifies, which is the first source of `scope`.
class Target {
 public:
  /// Reads the name of the table and, if `may_have_alias`, its alias.
  Target(Statement& statement, bool may_have_alias)
      : scope(Scope::make_child(statement.root)), statement_(statement) {
    SqlParser& parser = statement.parser;
    const std::uint32_t begin = parser.get_begin();
    statement.result.target = statement.read_relation_name();
    const ast::Span span = parser.get_span_from(begin);
    std::optional<ast::Identifier> alias;
    if (may_have_alias &&
        (parser.accept_key("as") ||
         (parser.is_identifier() && !parser.is_at_any({"set", "using", "where"})))) {
      alias = parser.read_identifier();
    }
    add_stored_source(scope, statement.result.target, alias, span);
    scope.publish_columns();
  }

  const Source& get_source() const { return scope.sources.front(); }
  std::string render_table() const { return get_source().sql + " as " + get_source().sql_alias; }

  /// Reads the optional `(a, b)` of an insertion. Without it, returns all columns.
  std::vector<SourceColumn> read_inserted_columns() {
    SqlParser& parser = statement_.parser;
    if (!parser.is_at("(") || parser.is_query_start()) {
      return get_source().columns;
    }
    parser.expect_key("(");
    std::vector<SourceColumn> columns = parser.parse_list([&] { return read_column(); });
    parser.expect_key(")");
    return columns;
  }

  /// Reads `a = 1, b = 2`.
  std::string read_assignments() {
    std::vector<std::string> assignments;
    for (const auto& [column, expression] : parse_assignments()) {
      assignments.push_back(render_assignment(column, *expression));
    }
    return join_strings(assignments, ", ");
  }

  std::vector<std::pair<SourceColumn, const ast::Expression*>> parse_assignments() {
    return statement_.parser.parse_list([&] {
      SourceColumn column = read_column();
      statement_.parser.expect_key("=");
      return std::pair(std::move(column), statement_.parser.parse_expression());
    });
  }

  std::string render_assignment(const SourceColumn& column, const ast::Expression& expression) {
    return quote_name(column.name) + " = " + translate_value(scope, column, expression);
  }

  /// Reads `(1, 'a')`, whose names resolve in `value_scope`.
  std::string read_row(Scope& value_scope, std::span<const SourceColumn> columns) {
    SqlParser& parser = statement_.parser;
    const std::uint32_t begin = parser.get_begin();
    parser.expect_key("(");
    const ast::Expressions expressions = parser.parse_expression_list();
    parser.expect_key(")");
    check_column_count(statement_.get_origin_from(begin), columns.size(), expressions.size());
    std::vector<std::string> values;
    for (const ast::Expression* expression : expressions) {
      const std::size_t index = values.size();
      values.push_back(translate_value(
          value_scope, index < columns.size() ? columns[index] : SourceColumn(), *expression));
    }
    return '(' + join_strings(values, ", ") + ')';
  }

  /// Returns whether the counts are equal.
  bool check_column_count(const Origin& origin, std::size_t column_count,
                          std::size_t value_count) const {
    if (column_count != value_count && !get_source().is_open) {
      origin.reject_invalid(
          "column count",
          fmt::format("the number of values ({}) differs from the number of columns ({})",
                      value_count, column_count));
    }
    return column_count == value_count;
  }

  Scope scope;

 private:
  SourceColumn read_column() {
    const ast::Identifier name = statement_.parser.read_qualified_name().back();
    const std::vector<const SourceColumn*> matches = match_columns(get_source().columns, name);
    if (matches.empty() && !get_source().is_open) {
      scope.get_origin(name.span).reject_invalid(
          "unknown column", fmt::format("invalid identifier '{}'", fold_name(name)));
    }
    return matches.empty() ? SourceColumn{.name = fold_name(name)} : *matches.front();
  }

  static std::string translate_value(Scope& value_scope, const SourceColumn& column,
                                     const ast::Expression& expression) {
    if (equals_ignoring_case(value_scope.context.tree->get_text(expression.span), "default")) {
      return "default";
    }
    return coerce_value(value_scope.get_origin(expression.span),
                        translate_expression(value_scope, expression), column.value.type)
        .sql;
  }

  Statement& statement_;
};

std::string render_column_names(std::span<const SourceColumn> columns) {
  std::vector<std::string> names;
  for (const SourceColumn& column : columns) {
    names.push_back(quote_name(column.name));
  }
  return names.empty() ? "" : '(' + join_strings(names, ", ") + ") ";
}

std::string read_inserted_query(Statement& statement, const Target& target,
                                std::span<const SourceColumn> columns) {
  const ast::Query& syntax = *statement.parser.parse_query();
  const Origin origin = statement.root.get_origin(syntax.span);
  TranslatedQuery query = translate_query(statement.root, syntax);
  if (query.is_open || !target.check_column_count(origin, columns.size(), query.columns.size())) {
    return query.sql;
  }
  std::vector<TypedSql> values = get_column_values(query);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = coerce_value(origin, values[index], columns[index].value.type);
  }
  return project_query(std::move(query), values).sql;
}

/// Renders the sources after the target, following `keyword`.
std::string render_other_sources(const Scope& scope, std::string_view keyword) {
  return scope.sources.size() == 1 ? "" : fmt::format("\n{} {}", keyword, scope.render_sources(1));
}

std::string read_where_clause(Statement& statement, Scope& scope) {
  return statement.parser.accept_key("where")
             ? "\nwhere " + translate_condition(scope, *statement.parser.parse_expression()).sql
             : "";
}

struct MergeClause {
  bool is_matched = false;
  std::string condition = "true";
  std::string action;
};

/// Reads one `when [not] matched` clause. `source_scope` has only the columns of the merge source.
MergeClause read_merge_clause(Statement& statement, Target& target, Scope& source_scope) {
  SqlParser& parser = statement.parser;
  MergeClause clause{.is_matched = !parser.accept_key("not")};
  parser.expect_key("matched");
  Scope& scope = clause.is_matched ? target.scope : source_scope;
  if (parser.accept_key("and")) {
    clause.condition = translate_condition(scope, *parser.parse_expression()).sql;
  }
  parser.expect_key("then");
  if (clause.is_matched && parser.accept_key("delete")) {
    clause.action = "delete";
    return clause;
  }
  parser.expect_key(clause.is_matched ? "update" : "insert");
  if (parser.is_at("all") && parser.is_at("by", 1)) {
    statement.reject_remainder("MERGE with ALL BY NAME");
  } else if (clause.is_matched) {
    parser.expect_key("set");
    clause.action = "update set " + target.read_assignments();
  } else {
    const std::vector<SourceColumn> columns = target.read_inserted_columns();
    parser.expect_key("values");
    clause.action = fmt::format("insert {}values {}", render_column_names(columns),
                                target.read_row(scope, columns));
  }
  return clause;
}

/// Appends a query that fails if a merge would update a row that it also changes for another source
/// row. Snowflake rejects such a merge, whereas DuckDB chooses one of the source rows.
void append_determinism_check(Statement& statement, const Target& target,
                              std::string_view join_condition,
                              std::span<const MergeClause> clauses) {
  std::string is_update;
  for (const MergeClause& clause : clauses) {
    if (clause.is_matched) {
      is_update += fmt::format(" when {} then {}", clause.condition, clause.action != "delete");
    }
  }
  if (!is_update.empty()) {
    statement.append_sql(fmt::format(
        "select error('Duplicate row detected during DML action') from {0}{1} on {2} group by "
        "{3}.rowid having count(case{4} end) > 1 and bool_or(case{4} end)",
        target.render_table(), render_other_sources(target.scope, "inner join"), join_condition,
        target.get_source().sql_alias, is_update));
  }
}

}  // namespace

void translate_insert(Statement& statement) {
  SqlParser& parser = statement.parser;
  const bool overwrites = parser.accept_key("overwrite");
  if (parser.is_at_any({"all", "first"})) {
    statement.reject_remainder("multi-table INSERT");
    return;
  }
  parser.expect_key("into");
  Target target(statement, false);
  const std::vector<SourceColumn> columns = target.read_inserted_columns();
  const std::string rows = parser.accept_key("values")
                               ? "values " + join_strings(parser.parse_list([&] {
                                   return target.read_row(statement.root, columns);
                                 }),
                                                          ", ")
                               : read_inserted_query(statement, target, columns);
  const std::string& table = target.get_source().sql;
  const std::string names = render_column_names(columns);
  if (!overwrites) {
    statement.append_sql(fmt::format("insert into {} {}{}", table, names, rows));
    return;
  }
  // The rows are converted and stored first, because they may read the table or be invalid.
  const std::string selection = names.empty() ? "*" : names.substr(1, names.size() - 3);
  statement.append_sql(fmt::format(
      "create or replace temporary table _drumlin_overwrite as select {} from {} limit 0",
      selection, table));
  statement.append_sql("insert into temp.main._drumlin_overwrite " + rows);
  statement.append_sql(
      fmt::format("merge into {} using temp.main._drumlin_overwrite as _rows on false when not "
                  "matched by source "
                  "then delete when not matched then insert {}values ({})",
                  table, names, selection));
  statement.append_sql("drop table temp.main._drumlin_overwrite");
}

void translate_update(Statement& statement) {
  Target target(statement, true);
  statement.parser.expect_key("set");
  const auto assignments = target.parse_assignments();
  if (statement.parser.accept_key("from")) {
    add_table_sources(target.scope, *statement.parser.parse_from_list());
  }
  std::vector<std::string> texts;
  texts.reserve(assignments.size());
  for (const auto& [column, expression] : assignments) {
    texts.push_back(target.render_assignment(column, *expression));
  }
  const std::string where_clause = read_where_clause(statement, target.scope);
  statement.append_sql(fmt::format("update {} set {}{}{}", target.render_table(),
                                   join_strings(texts, ", "),
                                   render_other_sources(target.scope, "from"), where_clause));
}

void translate_delete(Statement& statement) {
  statement.parser.expect_key("from");
  Target target(statement, true);
  if (statement.parser.accept_key("using")) {
    add_table_sources(target.scope, *statement.parser.parse_from_list());
  }
  const std::string where_clause = read_where_clause(statement, target.scope);
  statement.append_sql(fmt::format("delete from {}{}{}", target.render_table(),
                                   render_other_sources(target.scope, "using"), where_clause));
}

void translate_merge(Statement& statement) {
  SqlParser& parser = statement.parser;
  parser.expect_key("into");
  Target target(statement, true);
  parser.expect_key("using");
  add_table_sources(target.scope, *parser.parse_table());
  Scope source_scope = Scope::make_child(statement.root);
  source_scope.sources.assign(std::next(target.scope.sources.begin()), target.scope.sources.end());
  source_scope.columns.assign_range(
      std::span(target.scope.columns).subspan(target.get_source().columns.size()));
  parser.expect_key("on");
  const std::string condition = translate_condition(target.scope, *parser.parse_expression()).sql;
  std::vector<MergeClause> clauses;
  std::string sql = fmt::format("merge into {}{}\non {}", target.render_table(),
                                render_other_sources(target.scope, "using"), condition);
  parser.expect_key("when");
  do {
    const MergeClause& clause =
        clauses.emplace_back(read_merge_clause(statement, target, source_scope));
    sql += fmt::format("\nwhen {}matched and {} then {}", clause.is_matched ? "" : "not ",
                       clause.condition, clause.action);
  } while (parser.accept_key("when"));
  append_determinism_check(statement, target, condition, clauses);
  statement.append_sql(sql);
}

void translate_truncate(Statement& statement) {
  statement.parser.accept_key("table");
  statement.result.has_existence_clause = statement.parser.accept_keys({"if", "exists"});
  const ObjectName table = statement.result.target = statement.read_relation_name();
  const std::string name = statement.render_relation(table);
  if (statement.result.has_existence_clause && !statement.has_relation(table)) {
    statement.ignore_remainder();
  } else {
    statement.append_sql("delete from " + name);
  }
}

}  // namespace drumlin::translation

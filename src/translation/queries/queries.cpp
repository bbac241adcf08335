#include "translation/queries/queries.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/operators.h"
#include "translation/queries/expressions.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

/// Adds the CTEs of `query` to `scope`, and returns the `with` clause.
std::string translate_ctes(Scope& scope, const ast::Query& query) {
  std::vector<std::string> definitions;
  bool is_recursive = false;
  for (const ast::CommonTableExpression& cte : query.ctes) {
    std::optional<TranslatedQuery> recursive_body = translate_recursive_cte(scope, cte);
    is_recursive = is_recursive || recursive_body;
    TranslatedQuery body =
        recursive_body ? std::move(*recursive_body) : translate_query(scope, *cte.query);
    apply_column_aliases(scope.get_origin(cte.span), cte.column_aliases, body);
    std::string name = fold_name(cte.name);
    definitions.push_back(fmt::format("{} as (\n{}\n)", quote_name(name), body.sql));
    body.sql = quote_name(name);
    scope.common_tables.push_back({.name = std::move(name), .query = std::move(body)});
  }
  return fmt::format("with {}{}\n", is_recursive ? "recursive " : "",
                     join_strings(definitions, ",\n"));
}

TranslatedQuery translate_body(Scope& scope, const ast::Query& query) {
  switch (query.kind) {
    case ast::QueryKind::Select:
      return translate_select(scope, query);
    case ast::QueryKind::Values:
      return apply_result_modifiers(scope, query, translate_values(scope, query));
    case ast::QueryKind::SetOperation:
      return apply_result_modifiers(scope, query, translate_set_operation(scope, query));
    default:
      return apply_result_modifiers(scope, query, translate_query(scope, *query.operands[0]));
  }
}

}  // namespace

TranslatedQuery translate_query(Scope& parent, const ast::Query& query) {
  if (query.ctes.empty()) {
    return translate_body(parent, query);
  }
  Scope scope = Scope::make_child(parent);
  const std::string with_clause = translate_ctes(scope, query);
  TranslatedQuery result = translate_body(scope, query);
  result.sql = result.sql.starts_with("with ")
                   ? fmt::format("{}select * from ({}) as _query", with_clause, result.sql)
                   : with_clause + result.sql;
  return result;
}

TranslatedQuery translate_result_query(Scope& parent, const ast::Query& query) {
  const Origin origin = parent.get_origin(query.span);
  TranslatedQuery result = translate_query(parent, query);
  std::vector<TypedSql> values = get_column_values(result);
  std::vector<ResultColumn> columns = result.columns;
  bool needs_projection = false;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    ResultColumn& column = columns[index];
    if (column.type.is(TypeKind::Null)) {
      values[index] = cast_value(origin, values[index], TypeKind::Text);
      needs_projection = true;
    }
    if (column.sql_name == quote_name(column.name)) {
      continue;
    }
    column.sql_name = quote_name(column.name);
    needs_projection = true;
    if (std::ranges::any_of(columns, [&](const ResultColumn& other) {
          return other.name != column.name && equals_ignoring_case(other.name, column.name);
        })) {
      origin.reject_unsupported(
          "column names that differ only in letter case",
          fmt::format("DuckDB cannot distinguish '{}' from another column", column.name));
    }
  }
  return needs_projection && !result.is_open ? project_query(result, values, std::move(columns))
                                             : result;
}

std::vector<TypedSql> get_column_values(const TranslatedQuery& query) {
  std::vector<TypedSql> values;
  values.reserve(query.columns.size());
  for (const ResultColumn& column : query.columns) {
    values.push_back({.sql = "_query." + column.sql_name, .type = column.type});
  }
  return values;
}

TranslatedQuery project_query(TranslatedQuery query, std::span<const TypedSql> values) {
  if (std::ranges::equal(values, get_column_values(query), {}, &TypedSql::sql, &TypedSql::sql)) {
    return query;
  }
  return project_query(query, values, query.columns);
}

TranslatedQuery project_query(const TranslatedQuery& query, std::span<const TypedSql> values,
                              std::vector<ResultColumn> columns) {
  std::vector<std::string> items;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    items.push_back(fmt::format("{} as {}", values[index].sql, columns[index].sql_name));
    columns[index].type = values[index].type;
  }
  return {.sql = fmt::format("select {} from ({}) as _query", join_strings(items, ", "), query.sql),
          .columns = std::move(columns),
          .is_open = query.is_open};
}

std::string render_distinct(std::span<const TypedSql> values) {
  std::vector<TypedSql> keys;
  keys.reserve(values.size());
  for (const TypedSql& value : values) {
    keys.push_back(disambiguate_constant(make_equality_key(value)));
  }
  return std::ranges::any_of(
             values, [](const TypedSql& value) { return value.type.is(TypeKind::TimestampTz); })
             ? fmt::format("distinct on ({})", join_sql(keys, ", "))
             : "distinct";
}

void apply_column_aliases(const Origin& origin, const ast::Identifiers& aliases,
                          TranslatedQuery& query) {
  if (query.is_open && !aliases.empty()) {
    query.columns.clear();  // The positions of the known columns are not known.
  } else if (aliases.size() > query.columns.size()) {
    origin.reject_invalid("column aliases",
                          fmt::format("{} column aliases are given for {}", aliases.size(),
                                      format_count(std::ssize(query.columns), "column")));
  }
  for (std::size_t index = 0; index < aliases.size(); ++index) {
    if (index == query.columns.size()) {
      query.columns.push_back({.sql_name = quote_name(fold_name(aliases[index]))});
    }
    query.columns[index].name = fold_name(aliases[index]);
  }
}

TypedSql make_scalar_subquery(const Origin& origin, const TranslatedQuery& query) {
  if (!query.is_open && query.columns.size() != 1) {
    return origin.reject_invalid(
        "scalar subquery",
        fmt::format("a scalar subquery must have 1 column, not {}", query.columns.size()));
  }
  return {.sql = '(' + query.sql + ')', .type = query.is_open ? Type() : query.columns[0].type};
}

}  // namespace drumlin::translation

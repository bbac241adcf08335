// `pivot` becomes conditional aggregation, and `unpivot` becomes `unnest`.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/operators.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using Kind = ast::ExpressionKind;

/// Returns the columns of `scope` that no column reference in `spans` names.
std::vector<Variable> get_remaining_columns(Scope& scope, std::span<const ast::Span> spans) {
  std::vector<const SourceColumn*> consumed;
  for (const ast::Expression& expression : scope.context.tree->expressions) {
    const auto contains_expression = [&](ast::Span span) {
      return expression.span.begin >= span.begin && expression.span.end <= span.end;
    };
    if (expression.kind == Kind::Column && std::ranges::any_of(spans, contains_expression)) {
      consumed.append_range(match_columns(scope.columns, expression.name.back()));
    }
  }
  std::vector<Variable> columns;
  for (const SourceColumn& column : scope.columns) {
    if (!std::ranges::contains(consumed, &column)) {
      columns.push_back({.name = column.name, .value = scope.use_column(column, spans.front())});
    }
  }
  return columns;
}

TranslatedQuery select_columns(const Scope& scope, std::span<const Variable> columns) {
  std::vector<std::string> names;
  for (const Variable& column : columns) {
    names.push_back(column.name);
  }
  TranslatedQuery query{.columns = make_result_columns(names), .is_open = scope.has_open_source()};
  std::vector<std::string> items;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    query.columns[index].type = columns[index].value.type;
    items.push_back(columns[index].value.sql + " as " + query.columns[index].sql_name);
  }
  query.sql =
      fmt::format("select {}\nfrom {}", join_strings(items, ",\n  "), scope.render_sources());
  return query;
}

/// Returns the name of the column for `value`. A string keeps its quotes.
std::string get_pivot_column_name(const Context& context, const ast::SelectItem& value) {
  if (value.alias) {
    return fold_name(*value.alias);
  }
  return value.expression->kind == Kind::String
             ? quote_text(value.expression->text)
             : to_upper(context.tree->get_text(value.expression->span));
}

TranslatedQuery aggregate_by_values(Scope& scope, const Origin& origin, const ast::Pivot& pivot) {
  const ast::SelectItem& aggregate = pivot.values[0];
  const ast::PivotColumn& label_column = pivot.columns[0];
  std::vector<Variable> columns = get_remaining_columns(
      scope, std::array{aggregate.expression->span, label_column.column->span});
  std::vector<std::string> positions;
  for (std::size_t position = 1; position <= columns.size(); ++position) {
    positions.push_back(std::to_string(position));
  }
  const TypedSql label = translate_expression(scope, *label_column.column);
  const ast::Expression& operand = *aggregate.expression->operands[0];
  const TypedSql input =
      operand.kind == Kind::Star ? make_integer_literal(1) : translate_expression(scope, operand);
  for (const ast::SelectItem& value : label_column.values) {
    const TypedSql is_match = apply_comparison(origin, "is not distinct from", label,
                                               translate_expression(scope, *value.expression));
    std::vector<TypedSql> results{
        call_function(origin, aggregate.expression->text,
                      {expand_template("case when $1 then $2 end", input.type, {is_match, input})},
                      {.is_distinct = aggregate.expression->call->is_distinct})};
    if (pivot.default_value != nullptr) {
      results.push_back(translate_expression(scope, *pivot.default_value));
      const Type type = unify_values(origin, results);
      results[0] = expand_template("coalesce($*)", type, results);
    }
    columns.push_back({.name = get_pivot_column_name(scope.context, value) +
                               (aggregate.alias ? '_' + fold_name(*aggregate.alias) : ""),
                       .value = std::move(results[0])});
  }
  TranslatedQuery query = select_columns(scope, columns);
  query.sql += positions.empty() ? "" : "\ngroup by " + join_strings(positions, ", ");
  return query;
}

TranslatedQuery unpivot_columns(Scope& scope, const Origin& origin, const ast::Pivot& pivot) {
  std::vector<ast::Span> spans;
  std::vector<TypedSql> labels;
  std::vector<TypedSql> values;
  for (const ast::SelectItem& item : pivot.columns[0].values) {
    if (item.expression->kind != Kind::Column) {
      return {.sql = origin.reject_unsupported("UNPIVOT of an expression").sql, .is_open = true};
    }
    spans.push_back(item.expression->span);
    labels.push_back(
        make_text_literal(fold_name(item.alias.value_or(item.expression->name.back()))));
    values.push_back(translate_expression(scope, *item.expression));
  }
  const Type type = unify_values(origin, values);
  std::vector<Variable> columns = get_remaining_columns(scope, spans);
  columns.push_back({.name = fold_name(pivot.columns[0].column->name.back()),
                     .value = expand_template("unnest([$*])", TypeKind::Text, labels)});
  columns.push_back({.name = fold_name(pivot.values[0].expression->name.back()),
                     .value = expand_template("unnest([$*])", type, values)});
  TranslatedQuery query = select_columns(scope, columns);
  if (!pivot.includes_nulls) {
    query.sql = fmt::format("select * from ({}) as _query where _query.{} is not null", query.sql,
                            query.columns.back().sql_name);
  }
  return query;
}

}  // namespace

TranslatedQuery translate_pivot(Scope& parent, const ast::TableReference& table) {
  Scope scope = Scope::make_child(parent);
  add_table_sources(scope, *table.left);
  const Origin origin = scope.get_origin(table.source_span);
  const ast::Pivot& pivot = *table.pivot;
  const bool is_unpivot = table.kind == ast::TableKind::Unpivot;
  const bool has_snowflake_form =
      pivot.values.size() == 1 && pivot.columns.size() == 1 && pivot.group_by.empty() &&
      (is_unpivot ? pivot.columns[0].column->kind == Kind::Column
                  : pivot.values[0].expression->kind == Kind::Call &&
                        pivot.values[0].expression->operands.size() == 1);
  if (!has_snowflake_form) {
    origin.reject_unsupported("PIVOT or UNPIVOT of several columns");
  } else if (pivot.columns[0].values.empty()) {
    origin.reject_unsupported("dynamic PIVOT", "its columns depend on the data; list the values");
  } else {
    return is_unpivot ? unpivot_columns(scope, origin, pivot)
                      : aggregate_by_values(scope, origin, pivot);
  }
  return {.sql = "select null", .is_open = true};
}

}  // namespace drumlin::translation

// The queries that combine rows of several origins: set operations, `values` and recursive CTEs.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/function_rule.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

/// Gives each operand the columns of all operands, by name. A missing column is null.
void align_columns_by_name(std::span<TranslatedQuery> operands) {
  std::vector<std::string> names;
  for (const TranslatedQuery& operand : operands) {
    for (const ResultColumn& column : operand.columns) {
      if (!std::ranges::contains(names, column.name)) {
        names.push_back(column.name);
      }
    }
  }
  for (TranslatedQuery& operand : operands) {
    const std::vector<TypedSql> own_values = get_column_values(operand);
    std::vector<TypedSql> values;
    for (const std::string& name : names) {
      const auto found = std::ranges::find(operand.columns, name, &ResultColumn::name);
      values.push_back(found == operand.columns.end()
                           ? make_null_literal()
                           : own_values[static_cast<std::size_t>(found - operand.columns.begin())]);
    }
    operand = project_query(operand, values, make_result_columns(names));
  }
}

/// Returns the common type of each column, or nullopt if the columns cannot be matched.
std::optional<std::vector<Type>> infer_column_types(const Origin& origin,
                                                    std::span<const TranslatedQuery> operands) {
  if (std::ranges::any_of(operands, &TranslatedQuery::is_open)) {
    return std::nullopt;
  }
  const std::size_t column_count = operands.front().columns.size();
  for (const TranslatedQuery& operand : operands) {
    if (operand.columns.size() != column_count) {
      origin.reject_invalid("set operation",
                            fmt::format("the operands of a set operation have {} and {} columns",
                                        column_count, operand.columns.size()));
      return std::nullopt;
    }
  }
  std::vector<Type> types;
  for (std::size_t index = 0; index < column_count; ++index) {
    std::vector<TypedSql> values;
    for (const TranslatedQuery& operand : operands) {
      values.push_back(
          {.type = operand.columns[index].type, .constant = operand.columns[index].constant});
    }
    types.push_back(infer_common_type(origin, values));
  }
  return types;
}

using Conversion = TypedSql (*)(const Origin&, const TypedSql&, const Type&);

TranslatedQuery convert_columns(const Origin& origin, TranslatedQuery query,
                                std::span<const Type> types, Conversion convert = coerce_value) {
  std::vector<TypedSql> values = get_column_values(query);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = convert(origin, values[index], types[index]);
  }
  query = project_query(std::move(query), values);
  for (std::size_t index = 0; index < values.size(); ++index) {
    query.columns[index].type = types[index];
    query.columns[index].constant.reset();
  }
  return query;
}

TranslatedQuery combine_queries(const Origin& origin, std::vector<TranslatedQuery> operands,
                                std::string_view set_operator) {
  const std::optional<std::vector<Type>> types = infer_column_types(origin, operands);
  std::vector<std::string> texts;
  for (TranslatedQuery& operand : operands) {
    if (types) {
      operand = convert_columns(origin, std::move(operand), *types);
    }
    texts.push_back('(' + operand.sql + ')');
  }
  TranslatedQuery result = std::move(operands.front());
  result.sql = join_strings(texts, fmt::format("\n{}\n", set_operator));
  if (!types) {
    for (ResultColumn& column : result.columns) {
      column = {.name = column.name, .sql_name = column.sql_name};
    }
  }
  return result;
}

std::vector<TranslatedQuery> translate_operands(Scope& scope,
                                                std::span<const ast::Query* const> operands) {
  std::vector<TranslatedQuery> queries;
  for (const ast::Query* operand : operands) {
    queries.push_back(translate_query(scope, *operand));
  }
  return queries;
}

bool refers_to_table(const ast::SyntaxTree& tree, const ast::Query& query, std::string_view name) {
  return std::ranges::any_of(tree.tables, [&](const ast::TableReference& table) {
    return table.span.begin >= query.span.begin && table.span.end <= query.span.end &&
           table.kind == ast::TableKind::Named && table.name.size() == 1 &&
           fold_name(table.name[0]) == name;
  });
}

/// Returns the type in which a recursive CTE accumulates a column of `type`.
Type widen_type(const Type& type) {
  return type.is(TypeKind::Number) ? Type::make_number(max_precision, type.scale) : type;
}

}  // namespace

TranslatedQuery translate_set_operation(Scope& parent, const ast::Query& query) {
  std::vector<TranslatedQuery> operands = translate_operands(parent, query.operands);
  const bool is_open = std::ranges::any_of(operands, &TranslatedQuery::is_open);
  if (query.matches_by_name && !is_open) {
    align_columns_by_name(operands);
  }
  std::string set_operator = query.set_operator == ast::SetOperator::Union       ? "union"
                             : query.set_operator == ast::SetOperator::Intersect ? "intersect"
                                                                                 : "except";
  set_operator += query.keeps_duplicates ? " all" : "";
  TranslatedQuery result =
      combine_queries(parent.get_origin(query.span), std::move(operands), set_operator);
  result.is_open = result.is_open || (query.matches_by_name && is_open);
  // DuckDB compares the offsets of TIMESTAMP_TZ values as well as their instants.
  const auto has_offset = [](const ResultColumn& column) {
    return column.type.is(TypeKind::TimestampTz);
  };
  if (set_operator == "union" && std::ranges::any_of(result.columns, has_offset)) {
    result.sql = fmt::format("select {} * from ({}) as _query",
                             render_distinct(get_column_values(result)), result.sql);
  }
  return result;
}

TranslatedQuery translate_values(Scope& scope, const ast::Query& query) {
  const Origin origin = scope.get_origin(query.span);
  const std::size_t column_count = query.rows.front().size();
  if (std::ranges::any_of(
          query.rows, [&](const ast::Expressions& row) { return row.size() != column_count; })) {
    origin.reject_invalid("VALUES", "the rows of VALUES have different numbers of columns");
    return {.sql = "select null", .is_open = true};
  }
  TranslatedQuery result;
  std::vector<std::string> rows(query.rows.size());
  std::vector<std::string> sql_names;
  for (std::size_t index = 0; index < column_count; ++index) {
    std::vector<TypedSql> values;
    values.reserve(query.rows.size());
    for (const ast::Expressions& row : query.rows) {
      values.push_back(translate_expression(scope, *row[index]));
    }
    const std::string name = fmt::format("COLUMN{}", index + 1);
    sql_names.push_back(quote_name(name));
    result.columns.push_back(
        {.name = name, .sql_name = sql_names.back(), .type = unify_values(origin, values)});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] += (index == 0 ? "" : ", ") + values[row].sql;
    }
  }
  result.sql = fmt::format("select * from (values ({})) as _values({})", join_strings(rows, "), ("),
                           join_strings(sql_names, ", "));
  return result;
}

std::optional<TranslatedQuery> translate_recursive_cte(Scope& scope,
                                                       const ast::CommonTableExpression& cte) {
  const ast::Query* query = cte.query;
  while (query->kind == ast::QueryKind::Parenthesized && query->ctes.empty()) {
    query = query->operands[0];
  }
  if (query->kind != ast::QueryKind::SetOperation ||
      query->set_operator != ast::SetOperator::Union || !query->keeps_duplicates) {
    return std::nullopt;
  }
  // The keyword `recursive` is optional. The first operand refers to a table of the same name.
  const std::string name = fold_name(cte.name);
  const auto first_step = std::ranges::find_if(query->operands, [&](const ast::Query* operand) {
    return refers_to_table(*scope.context.tree, *operand, name);
  });
  if (first_step == query->operands.begin() || first_step == query->operands.end()) {
    return std::nullopt;
  }
  const Origin origin = scope.get_origin(cte.span);
  if (!query->ctes.empty() || !query->order_by.empty() || query->limit != nullptr) {
    origin.reject_unsupported("recursive CTE with WITH, ORDER BY or LIMIT");
  }
  std::vector<TranslatedQuery> parts{combine_queries(
      origin, translate_operands(scope, {query->operands.begin(), first_step}), "union all")};
  // DuckDB casts every step to the types of the anchor. The second pass translates the step with
  // the types that the first one found.
  constexpr int pass_count = 2;
  for (int pass = 0; pass < pass_count; ++pass) {
    CommonTable self{.name = name, .query = parts.front()};
    self.query.sql = quote_name(name);
    apply_column_aliases(origin, cte.column_aliases, self.query);
    scope.common_tables.push_back(std::move(self));
    parts.resize(1);
    parts.push_back(combine_queries(
        origin, translate_operands(scope, {first_step, query->operands.end()}), "union all"));
    scope.common_tables.pop_back();
    std::optional<std::vector<Type>> types = infer_column_types(origin, parts);
    if (!types) {
      break;
    }
    std::ranges::transform(*types, types->begin(), widen_type);
    if (pass + 1 < pass_count) {
      parts.front() =
          convert_columns(origin, std::move(parts.front()), *types,
                          [](const Origin& site, const TypedSql& value, const Type& type) {
                            return cast_value(site, value, type);
                          });
    } else {
      // A scale that grows with each step stays at the scale of the first step.
      std::ranges::transform(parts.front().columns, types->begin(), &ResultColumn::type);
      parts.back() = convert_columns(origin, std::move(parts.back()), *types);
    }
  }
  parts.front().sql = fmt::format("({})\nunion all\n({})", parts.front().sql, parts.back().sql);
  return std::move(parts.front());
}

}  // namespace drumlin::translation

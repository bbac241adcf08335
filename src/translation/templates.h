#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "translation/function_rule.h"

namespace drumlin::translation {

/// The SQL for the clause placeholders of an aggregate's template.
struct ClauseSql {
  std::string_view distinct;
  std::string_view order;
  std::string_view nulls;
  std::string_view over;
};

/// Expands a template in the format of `FunctionRule::duckdb`. A value that the template repeats is
/// bound to a lambda parameter if it is volatile or long, so that it is evaluated once and nested
/// templates grow linearly.
TypedSql expand_template(std::string_view duckdb_template, const Type& type,
                         std::span<const TypedSql> values);
TypedSql expand_template(std::string_view duckdb_template, const Type& type,
                         std::initializer_list<TypedSql> values);

/// Expands the template of an aggregate or window function. It binds no values.
TypedSql expand_aggregate_template(std::string_view duckdb_template, const Type& type,
                                   std::span<const TypedSql> values, const ClauseSql& clauses);

/// Whether `value` must not be repeated in generated SQL.
bool needs_binding(const TypedSql& value);

/// Returns the SQL of `values` with `separator` between them.
std::string join_sql(std::span<const TypedSql> values, std::string_view separator);

/// Returns the expression `sql`, which is volatile if any of its `operands` is.
TypedSql combine_values(std::string sql, const Type& type, std::span<const TypedSql> operands);

}  // namespace drumlin::translation

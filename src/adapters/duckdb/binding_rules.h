#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sql/binder/binding_rules.h"

namespace drumlin {

const BindingRules& get_duckdb_binding_rules();
const TypeRules& get_duckdb_type_rules();
const FunctionCatalog& get_duckdb_function_catalog();

/// Returns `expression` as DuckDB prints it, which is its name in a select list. Returns nullopt
/// for the constructs whose text is not reproduced.
std::optional<std::string> format_duckdb_expression(const ast::Expression& expression);

/// Returns `name` as DuckDB prints it: in quotes if it is a keyword or no plain identifier.
std::string format_duckdb_identifier(std::string_view name);

/// Whether `expression` is a null, also in a cast. DuckDB may give a call of it the null type.
bool is_null_constant(const ast::Expression& expression, const BoundQuery& query);

}  // namespace drumlin

#pragma once

#include <span>
#include <string>
#include <vector>

#include "translation/queries/scope.h"

namespace drumlin::translation {

// queries.cpp

/// Translates `query`, which may refer to the names of `parent`.
TranslatedQuery translate_query(Scope& parent, const ast::Query& query);
/// Translates a query whose result is stored or returned, with Snowflake's column names.
TranslatedQuery translate_result_query(Scope& parent, const ast::Query& query);

/// Returns a reference to each column of `query`, for use with `project_query`.
std::vector<TypedSql> get_column_values(const TranslatedQuery& query);
/// Replaces each column of `query` by the corresponding expression over `get_column_values`.
TranslatedQuery project_query(TranslatedQuery query, std::span<const TypedSql> values);
/// Returns the query that selects `values` from `query` as `columns`.
TranslatedQuery project_query(const TranslatedQuery& query, std::span<const TypedSql> values,
                              std::vector<ResultColumn> columns);
/// Returns DuckDB's `distinct` clause for a select list of `values`.
std::string render_distinct(std::span<const TypedSql> values);
/// Renames the first columns of `query` for Snowflake. Their SQL names are unchanged.
void apply_column_aliases(const Origin& origin, const ast::Identifiers& aliases,
                          TranslatedQuery& query);
TypedSql make_scalar_subquery(const Origin& origin, const TranslatedQuery& query);

// set_operations.cpp

TranslatedQuery translate_set_operation(Scope& parent, const ast::Query& query);
TranslatedQuery translate_values(Scope& scope, const ast::Query& query);
/// Translates the definition of `cte` if it refers to itself, and otherwise returns nullopt.
std::optional<TranslatedQuery> translate_recursive_cte(Scope& scope,
                                                       const ast::CommonTableExpression& cte);

// select.cpp

/// Translates a `select` with its `order by` and `limit`.
TranslatedQuery translate_select(Scope& parent, const ast::Query& query);
/// Applies the `order by` and `limit` of `query` to its translated `body`.
TranslatedQuery apply_result_modifiers(Scope& parent, const ast::Query& query,
                                       TranslatedQuery body);

// from_clause.cpp

/// Adds the sources of `table` to `scope`, which must have a parent.
void add_table_sources(Scope& scope, const ast::TableReference& table);
/// Adds the stored table or view `name`, whose columns `alias` qualifies if it is set.
Source& add_stored_source(Scope& scope, const ObjectName& name,
                          const std::optional<ast::Identifier>& alias, ast::Span span);

// table_functions.cpp

/// Adds the source for a call of a table function, without publishing its columns.
Source& add_function_source(Scope& scope, const ast::Expression& call, std::string name);

// pivots.cpp

TranslatedQuery translate_pivot(Scope& parent, const ast::TableReference& table);

// information_schema.cpp

/// Returns the query for a view of INFORMATION_SCHEMA, or nullopt if it has no translation.
std::optional<TranslatedQuery> find_information_schema_view(const ObjectName& view);

}  // namespace drumlin::translation

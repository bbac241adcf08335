#pragma once

#include <functional>
#include <vector>

#include "compiler/node_run.h"
#include "jinja/source_map.h"
#include "sql/binder/bound_query.h"

// Compares a node's settings with the columns of its query.
namespace drumlin {

/// Returns an error for each column that `unique_key`, `updated_at`, `check_cols` or `event_time`
/// names and that `schema` lacks. `session` is not queried.
std::vector<Error> check_column_settings(const RunScope& scope, Session& session, const Node& node,
                                         const TableSchema& schema);

/// Returns the columns of the node's contract, with canonical type names where the binder knows
/// them and unknown types otherwise. Throws if the contract is incomplete.
Columns bind_contract_columns(const Node& node, const Dialect& dialect);

/// Returns an error for each difference between `query` and the `contract`. `locate_span` maps a
/// span of the query to the user's file.
std::vector<Error> compare_with_contract(
    const Columns& contract, const BoundQuery& query, const Dialect& dialect,
    const std::function<SourcePosition(ast::Span)>& locate_span);

/// Returns a hint for the unknown column `name`: the closest of `columns`, or else all of them.
std::string format_column_hint(std::string_view name, std::span<const Column> columns);

}  // namespace drumlin

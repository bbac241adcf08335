#pragma once

#include "compiler/node_run.h"
#include "planner/key.h"

namespace drumlin {

/// Whether the generic test `node` passes exactly when dbt's built-in query for it returns no rows.
bool is_standard_test(const NodeRun& run, const Node& node);

/// Returns the argument `name` of `test` if it is a plain column name.
std::optional<std::string> get_column_argument(const GenericTest& test, std::string_view name);

/// Tries to prove that a compiled `unique`, `not_null` or `relationships` test has no failing row,
/// without running its SQL. False means "not proved", and is also returned for every other test and
/// if the project overrides the test's macros or thresholds. Only an audit's transaction may be
/// open.
bool prove_test_passes(NodeRun& run);

/// Records that the node's new table, which has `columns`, has no null and no duplicate in `key`.
/// That column's `unique` and `not_null` tests then need no query, unless a write intervenes.
void record_unique_key(const RunScope& scope, Session& session, const Node& node,
                       const KeyPart& key, const Columns& columns);

}  // namespace drumlin

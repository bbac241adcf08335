#pragma once

#include <vector>

#include "sql/analysis/dependency_graph.h"

namespace drumlin {

/// Returns, for each output column, the sorted source columns that its value is computed from. That
/// includes the conditions of `case` and `filter` and the keys of a window, but not the clauses
/// that only choose rows, such as `where`, `on` and `group by`.
std::vector<std::vector<SourceColumn>> trace_column_lineage(const DependencyGraph& graph);

}  // namespace drumlin

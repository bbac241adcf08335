#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sql/analysis/dependency_graph.h"

namespace drumlin {

/// The columns of one external table that can affect a query's result.
struct ReadColumns {
  bool reads_all = false;          ///< It may read any column, whatever `names` holds.
  std::vector<std::string> names;  ///< Stored names, sorted. Empty for `select count(*) from t`.
};

/// Returns one entry for each of `BoundQuery::external_tables`. Filters, joins, grouping,
/// `distinct` and sorting read columns too. A column that only passes through a subquery, and that
/// no enclosing query uses, is not read.
std::vector<ReadColumns> find_read_columns(const DependencyGraph& graph);

/// As above, if only the rows and the output columns at `required_outputs` are used.
std::vector<ReadColumns> find_read_columns(const DependencyGraph& graph,
                                           std::span<const std::size_t> required_outputs);

}  // namespace drumlin

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "maintenance/logical_plan.h"

namespace drumlin::maintenance {

/// An operator that has several correct results if rows tie. Recomputing only a part of the rows
/// that one of its partitions affects could mix two of those results.
struct TieHazard {
  std::string function;
  std::set<TermId> safe_outputs;  ///< A key of only these never splits a partition.
  /// A query that returns a row if rows may tie. Empty if there is no such query.
  std::string tie_query;
};

std::vector<TieHazard> find_tie_hazards(LogicalPlan& plan);

}  // namespace drumlin::maintenance

#pragma once

#include <compare>
#include <span>
#include <vector>

#include "maintenance/tie_checks.h"
#include "maintenance/tracing.h"

namespace drumlin::maintenance {

/// The output columns by which one trace identifies the affected rows.
struct KeyChoice {
  const Trace* trace = nullptr;
  std::vector<std::size_t> outputs;  ///< The most selective first.
  /// The hazards that the key does not avoid, each of which has a `tie_query`.
  std::vector<const TieHazard*> checked_hazards;
  /// Whether few rows are expected to share a key.
  bool is_selective = false;
};

/// Returns the usable keys of `traces`, the best first. Any key gives the right result, so the
/// choice affects only the cost, and is made without statistics from names, types and joins.
std::vector<KeyChoice> rank_keys(const LogicalPlan& plan, const BoundSelect& output,
                                 std::span<const Trace> traces, std::span<const TieHazard> hazards);

}  // namespace drumlin::maintenance

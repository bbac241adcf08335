#pragma once

#include <cstdint>
#include <vector>

#include "materialization/affected_keys.h"

namespace drumlin {

/// The write that makes the rows of the affected keys equal to those of the model's query.
struct Recomputation {
  std::vector<Step> steps;  ///< At most a deletion, and then an insertion.
  RowChanges changes;
  std::int64_t key_count = 0;
};

/// Stages the rows of `keys` from the model's query, and compares them with the stored ones.
/// Changes only temporary tables. Throws if the query's columns are no longer the table's.
Recomputation recompute_keys(NodeRun& run, const maintenance::MaintenancePlan& plan,
                             const MaintainedTable& table, const AffectedKeys& keys);

}  // namespace drumlin

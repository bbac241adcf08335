#pragma once

#include "materialization/strategy.h"
#include "planner/schema_change.h"

// drumlin's materializations do not call the helper macros of dbt's materializations. Each function
// here throws if the project overrides such a macro and dbt would have called it in this run.
namespace drumlin {

/// Checks the macros that replace a model's relation by renaming another.
void reject_swap_overrides(NodeRun& run);

/// Checks the macros that add a batch to a stored table. `diff` is the difference between their
/// columns.
void reject_batch_overrides(const Project& project, Session& session, const Node& node,
                            const IncrementalSettings& settings, const ColumnDiff& diff);

void reject_snapshot_overrides(const Project& project, const Node& node, bool table_exists);

void reject_seed_overrides(NodeRun& run);

}  // namespace drumlin

#pragma once

#include <string_view>

#include "compiler/node_run.h"
#include "planner/node_plan.h"

namespace drumlin {

/// What the caller knows before the warehouse is queried. See `ObservedState`.
struct BuildRequest {
  std::string_view materialization;
  bool is_overridden = false;
  const IncrementalSettings* incremental_settings = nullptr;
  const Columns* seed_columns = nullptr;  ///< Null if the seed's file has not been read.
};

/// Reads the state of the node's relation, with only the queries that can affect its plan.
ObservedState observe_state(NodeRun& run, const BuildRequest& request);

/// Observes and plans the node for a run: throws the plan's rejection, and clears an obsolete
/// snapshot record. Call it after the pre-hooks, which may change the relation.
NodePlan prepare_build(NodeRun& run, const BuildRequest& request);

}  // namespace drumlin

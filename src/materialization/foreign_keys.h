#pragma once

#include <mutex>

#include "compiler/node_run.h"

// For a warehouse with `foreign_keys_block_ddl`. On any other warehouse, these functions do
// nothing.
namespace drumlin {

/// Serializes the builds of models at either end of a foreign key. Hold the returned lock for the
/// duration of the node's transaction.
std::unique_lock<std::mutex> lock_foreign_key_builds(const RunScope& scope, Session& session,
                                                     const Node& node);

/// Drops the constraints of each table that references the node's table, so that it can be
/// replaced. Those tables keep their rows. Throws unless this run will rebuild them with their
/// constraints.
void drop_referencing_constraints(NodeRun& run);

}  // namespace drumlin

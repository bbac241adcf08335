#pragma once

#include <span>

#include "compiler/node_run.h"

namespace drumlin {

/// Creates what must exist before `nodes` run in parallel: their schemas (including those of tests
/// that store failures) and the `_drumlin_records` tables.
void prepare_warehouse(const RunScope& scope, Session& session, std::span<const Node* const> nodes);

/// Locks the node's relation until the node ends, so that two runs cannot act on the same state of
/// its table. Throws if the name is too long for the warehouse.
void lock_node_relation(Session& session, const Node& node);

/// Locks the node's relation and calls `action`. Retries after each write conflict with another
/// run.
void run_with_conflict_retry(NodeRun& run, const std::function<void()>& action);

/// Compiles and builds a model, seed, snapshot or function, hooks included.
void materialize_node(NodeRun& run);

/// Whether the invocation `invocation_id`, which ended without reporting a result, committed rows
/// to the node's table that running the node again might duplicate. Throws if that can no longer
/// be determined.
bool is_committed_by(Session& session, const Node& node, std::string_view invocation_id,
                     Instant invocation_start);

/// Makes the node's relation a copy of `source`, or a view of it where the warehouse cannot clone.
void clone_relation(NodeRun& run, const Relation& source);

}  // namespace drumlin

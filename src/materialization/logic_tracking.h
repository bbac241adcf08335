#pragma once

#include <span>

#include "compiler/node_run.h"

// Updates the `logic` records while a command builds models, and reports stale tables. The other
// functions do nothing until `begin_logic_tracking` has been called.
namespace drumlin {

void begin_logic_tracking(const RunScope& scope, Session& session,
                          std::span<const Node* const> nodes);

/// Whether running the node now would replace everything that its previous logic produced. Call it
/// before the build.
bool is_full_rebuild(NodeRun& run);

/// Call after building a node for which `is_full_rebuild` was true, in the transaction that writes
/// its rows.
void record_rebuild(const RunScope& scope, Session& session, const Node& node);

/// Call after any node has committed. Adds a note to the outcome if its table is stale.
void report_staleness(NodeRun& run);

/// Writes the deferred records, and warns about the stale tables among the nodes that ran.
void finish_logic_tracking(const RunScope& scope, Session& session);

}  // namespace drumlin

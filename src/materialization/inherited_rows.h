#pragma once

#include <optional>

#include "compiler/node_run.h"

// An incremental model or a snapshot may continue rows that are stored under another name: those of
// a renamed table or column, or of the table that it was cloned from.
namespace drumlin {

/// Stores those rows under the node's names. Call it before the node is compiled. If anything
/// changes, the node's transaction is left open, so that a failure rolls the change back.
void inherit_stored_rows(NodeRun& run);

/// Returns a relation that has the rows which `inherit_stored_rows` would store, or nullopt if it
/// would change nothing. Unless `needs_all_rows` is set, the relation may have only one of them.
/// Changes no stored relation.
std::optional<Relation> preview_inherited_rows(NodeRun& run, bool needs_all_rows);

}  // namespace drumlin

#pragma once

#include <optional>

#include "compiler/node_run.h"

// On a warehouse that cannot clone a table, `clone` creates a view of it. The first build of an
// incremental model or a snapshot replaces that view with a copy, and continues from its rows.
namespace drumlin {

/// Stores `source` in the comment of the node's view, which was just created from it.
void mark_clone_view(NodeRun& run, const Relation& source);

/// Returns the table that the node's build must copy, if `stored` is a marked view of one.
std::optional<Relation> find_clone_source(NodeRun& run, const std::optional<Relation>& stored);

/// Replaces `view` with a copy of `source`, its tombstones and its batch records. Opens the node's
/// transaction.
void copy_clone_source(NodeRun& run, const Relation& view, const Relation& source);

}  // namespace drumlin

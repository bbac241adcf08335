#pragma once

#include <string>

#include "compiler/compiled_query.h"
#include "refresh/node_refresh.h"

namespace drumlin {

/// Returns the query for the node's NodeRefresh. It is the executable SQL, unless that may depend
/// on a hook or a `sql_header`, which make the node untrackable.
std::string get_tracked_query(const NodeRun& run, const CompiledQuery& compiled);

/// Calls `NodeRefresh::try_reuse`. A reused table or view gets the logic record of a rebuild.
bool try_reuse_relation(NodeRun& run, NodeRefresh& refresh);

}  // namespace drumlin

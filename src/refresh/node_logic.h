#pragma once

#include <string>

#include "compiler/node_run.h"
#include "refresh/query_resolver.h"

namespace drumlin {

/// Throws Untrackable if running the node may do more than store the result of its query, or if a
/// setting has SQL that is not deterministic.
void check_node_is_trackable(const NodeRun& run, const QueryResolver& resolver);

/// Returns a hash of `query` and of everything in the project that affects how it is stored.
std::string hash_node_logic(const NodeRun& run, const std::string& query);

/// Whether running the node sets any of `ChangeDetector::read_properties`.
bool sets_relation_properties(const NodeRun& run);

}  // namespace drumlin

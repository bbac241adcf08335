#pragma once

#include <deque>
#include <vector>

#include "parser/patches.h"

namespace drumlin {

struct PatchMatches {
  std::deque<Patch> patches;
  std::vector<const Patch*> by_node_index;  ///< Null for a node that has no properties entry.
};

/// Matches each properties entry to one of `unpatched_nodes`, and warns about unmatched entries.
/// The node of a model version is given the model's name and the version's unique ID.
PatchMatches match_patches(const ParseScope& scope, std::deque<UnpatchedNode>& unpatched_nodes);

}  // namespace drumlin

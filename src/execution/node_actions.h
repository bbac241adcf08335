#pragma once

#include <optional>

#include "compiler/compiled_query.h"

// The actions that commands perform on one node.
namespace drumlin {

/// Builds a model, seed, snapshot or function, or runs a test. Other nodes have nothing to run.
void build_node(NodeRun& run);

/// Compiles the node, if it has SQL, and does not translate it.
std::optional<CompiledQuery> compile_node_only(NodeRun& run);

}  // namespace drumlin

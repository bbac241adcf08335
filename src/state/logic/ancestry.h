#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "common/traversal.h"
#include "context/node_context.h"

// Finds the models upstream of incremental models.
namespace drumlin {

bool has_logic(const Node& node);
bool is_incremental_model(const Node& node);
std::vector<const Node*> get_parents_with_logic(const Manifest& manifest, const Node& node);

/// Maps each incremental model, and each model whose logic affects one, to its nearest downstream
/// incremental models, one per schema.
using Ancestry = std::unordered_map<const Node*, std::vector<const Node*>>;
Ancestry build_incremental_ancestry(const Manifest& manifest);

/// Under `--defer`, returns the key in `RunScope::deferred` for a selected node's relation in the
/// saved state. That relation is never read, but its schema contains the records of deferred
/// parents.
std::string get_selected_node_key(const Node& node);

}  // namespace drumlin

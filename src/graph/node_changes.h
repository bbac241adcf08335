#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/saved_manifest.h"
#include "project/node.h"

// How a node differs from its entry in a saved manifest.
namespace drumlin {

/// One flag for each `state:` selector. For a new node, each flag that applies to its type is set.
struct Changes {
  bool is_new = false;
  bool any = false;
  bool body = false;
  bool configs = false;
  bool persisted_descriptions = false;
  bool relation = false;
  bool macros = false;
  bool contract = false;
};

/// Computes every flag except `macros`, which requires the macro call graph.
Changes compare_node(const Node& node, const std::optional<SavedEntry>& saved);

/// Whether `current` would equal `saved` after serialisation to a manifest.
bool is_same_as_saved(const Value& current, const Value& saved);

struct BreakingChange {
  std::string model;
  std::string file;
  bool is_versioned = false;
  std::vector<std::string> reasons;  ///< Empty if there is no breaking change.
};

/// Returns the breaking changes from the contract of `saved` to `model`, which is null if it was
/// removed. If `enforces_keys` is false, the warehouse enforces only `not_null` constraints.
BreakingChange find_breaking_change(const SavedEntry& saved, const Node* model, bool enforces_keys);

}  // namespace drumlin

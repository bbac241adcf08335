#pragma once

#include <deque>
#include <vector>

#include "parser/unpatched_nodes.h"

namespace drumlin {

/// The properties of one node: an entry of a properties file, or one version of an entry.
struct Patch {
  const PropertiesEntry* entry = nullptr;
  Value version;               ///< The item of `versions`, or undefined.
  const Node* node = nullptr;  ///< Null if the entry matches nothing.

  List get_columns() const;
  const List& get_tests() const;
};

/// Applies its properties, version, config and relation name to each of `unpatched_nodes`.
std::deque<Patch> patch_nodes(const ParseScope& scope, std::deque<UnpatchedNode>& unpatched_nodes);

}  // namespace drumlin

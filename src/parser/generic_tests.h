#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "parser/patches.h"

namespace drumlin {

/// The resource that a properties entry's tests apply to: a model, seed, snapshot or source table.
struct TestTarget {
  const PropertiesEntry& entry;
  std::optional<std::string> table;  ///< The table name, if `entry` is a source.
  Value version;
  const Node* node = nullptr;  ///< The model, seed or snapshot, if it exists.
  std::vector<std::string> tags;
  bool quote_columns = false;
};

/// Appends to `nodes` a node for each test in `columns`, then for each of `tests`.
void add_generic_tests(const ParseScope& scope, const TestTarget& target, const List& columns,
                       const List& tests, std::vector<Node>& nodes);

/// Returns the generic tests of models, seeds and snapshots.
std::vector<Node> read_generic_tests(const ParseScope& scope, const std::deque<Patch>& patches);

}  // namespace drumlin

#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "project/project.h"

namespace drumlin {

/// The unparsed selection flags.
struct SelectionRequest {
  std::vector<std::string> select;
  std::vector<std::string> exclude;
  std::optional<std::string> selector;
  std::string indirect_selection = "eager";
  std::optional<std::filesystem::path> state;  ///< Relative to the project.
  std::vector<ResourceType> types;             ///< Only nodes of these types are returned.
  bool include_empty = false;  ///< Whether to return nodes whose file contains no code.
  /// Returns the nodes that `logic:stale` selects. Called at most once, as it queries the
  /// warehouse.
  std::function<std::vector<NodeIndex>()> find_stale;
};

/// Returns the selected nodes in ascending order, including ephemeral models. Warns about each
/// criterion that matches nothing.
std::vector<NodeIndex> select_nodes(const Project& project, const Graph& graph,
                                    const SelectionRequest& request);

}  // namespace drumlin

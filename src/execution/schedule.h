#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace drumlin {

/// A DAG of ordering constraints between nodes. Its size is proportional to that of the project
/// graph.
struct Schedule {
  using Index = std::uint32_t;

  /// A node to run or, if `node` is null, a barrier that completes when its parents have.
  struct Vertex {
    const Node* node = nullptr;
    std::vector<Index> children;
  };

  std::vector<Vertex> vertices;

  Index add_vertex(const Node* node = nullptr);
  void add_edge(Index parent, Index child) { vertices[parent].children.push_back(child); }
  std::vector<const Node*> get_nodes() const;
};

/// Schedules `nodes` with no edges between them.
Schedule make_unordered_schedule(std::span<const Node* const> nodes);

/// Schedules each `selected` node after its selected ancestors, including through unselected nodes.
Schedule make_topological_schedule(const Graph& graph, std::span<const NodeIndex> selected);

/// The order of `build`. A node also waits for each test whose parents are all among its ancestors,
/// and a model for its unit tests.
Schedule make_build_schedule(const Graph& graph, std::span<const NodeIndex> selected);

}  // namespace drumlin

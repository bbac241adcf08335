#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace drumlin {

/// Sorted, distinct node indexes. An operation's cost depends on the size of the set, not of the
/// graph, because an orchestrator may select thousands of nodes individually.
using NodeSet = std::vector<NodeIndex>;

NodeSet to_node_set(std::vector<NodeIndex> nodes);
NodeSet merge_node_sets(const NodeSet& left, const NodeSet& right);
NodeSet intersect_node_sets(const NodeSet& left, const NodeSet& right);
NodeSet subtract_node_sets(const NodeSet& left, const NodeSet& right);
bool contains_node(const NodeSet& set, NodeIndex node);

/// Breadth-first traversal. A result includes `start`; the depth is unlimited unless `depth` is
/// set.
class GraphWalker {
 public:
  explicit GraphWalker(const Graph& graph) : graph_(graph), last_traversal_(graph.size()) {}

  NodeSet collect_ancestors(const NodeSet& start, std::optional<std::size_t> depth = {});
  NodeSet collect_descendants(const NodeSet& start, std::optional<std::size_t> depth = {});

 private:
  using NeighborGetter = std::span<const NodeIndex> (Graph::*)(NodeIndex) const;

  NodeSet traverse_graph(const NodeSet& start, NeighborGetter get_neighbors,
                         std::optional<std::size_t> depth);

  const Graph& graph_;
  std::vector<std::uint32_t>
      last_traversal_;  ///< For each node, the number of the last traversal that visited it.
  std::uint32_t traversal_count_ = 0;
};

}  // namespace drumlin

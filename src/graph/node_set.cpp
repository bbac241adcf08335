#include "graph/node_set.h"

#include <algorithm>
#include <iterator>

namespace drumlin {

NodeSet to_node_set(std::vector<NodeIndex> nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

NodeSet merge_node_sets(const NodeSet& left, const NodeSet& right) {
  NodeSet result;
  std::ranges::set_union(left, right, std::back_inserter(result));
  return result;
}

NodeSet intersect_node_sets(const NodeSet& left, const NodeSet& right) {
  NodeSet result;
  std::ranges::set_intersection(left, right, std::back_inserter(result));
  return result;
}

NodeSet subtract_node_sets(const NodeSet& left, const NodeSet& right) {
  NodeSet result;
  std::ranges::set_difference(left, right, std::back_inserter(result));
  return result;
}

bool contains_node(const NodeSet& set, NodeIndex node) {
  return std::ranges::binary_search(set, node);
}

NodeSet GraphWalker::collect_ancestors(const NodeSet& start, std::optional<std::size_t> depth) {
  return traverse_graph(start, &Graph::get_parents, depth);
}

NodeSet GraphWalker::collect_descendants(const NodeSet& start, std::optional<std::size_t> depth) {
  return traverse_graph(start, &Graph::get_children, depth);
}

NodeSet GraphWalker::traverse_graph(const NodeSet& start, NeighborGetter get_neighbors,
                                    std::optional<std::size_t> depth) {
  ++traversal_count_;
  std::vector<NodeIndex> reached = start;
  for (const NodeIndex node : start) {
    last_traversal_[node] = traversal_count_;
  }
  std::size_t next = 0;
  for (std::size_t remaining_depth = depth.value_or(graph_.size());
       remaining_depth > 0 && next < reached.size(); --remaining_depth) {
    for (const std::size_t level_end = reached.size(); next < level_end; ++next) {
      for (const NodeIndex neighbor : (graph_.*get_neighbors)(reached[next])) {
        if (std::exchange(last_traversal_[neighbor], traversal_count_) != traversal_count_) {
          reached.push_back(neighbor);
        }
      }
    }
  }
  return to_node_set(std::move(reached));
}

}  // namespace drumlin

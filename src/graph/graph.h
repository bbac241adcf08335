#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "project/manifest.h"

namespace drumlin {

/// An index into the manifest's list of nodes.
using NodeIndex = std::uint32_t;

/// The dependency graph of a manifest's nodes.
class Graph {
 public:
  /// Throws an Error that lists the nodes of a cycle, if there is one.
  explicit Graph(const Manifest& manifest);

  const Manifest& get_manifest() const { return manifest_; }
  std::size_t size() const { return parents_.size(); }
  const Node& get_node(NodeIndex index) const { return manifest_.get_nodes()[index]; }
  NodeIndex get_index(const Node& node) const { return indexes_.at(&node); }

  std::span<const NodeIndex> get_parents(NodeIndex index) const { return parents_[index]; }
  std::span<const NodeIndex> get_children(NodeIndex index) const { return children_[index]; }
  /// Returns all nodes, parents before children.
  std::span<const NodeIndex> get_topological_order() const { return order_; }

 private:
  void link_to_parents(NodeIndex index);
  void sort_topologically();

  const Manifest& manifest_;
  std::unordered_map<const Node*, NodeIndex> indexes_;
  std::vector<std::vector<NodeIndex>> parents_;
  std::vector<std::vector<NodeIndex>> children_;
  std::vector<NodeIndex> order_;
};

}  // namespace drumlin

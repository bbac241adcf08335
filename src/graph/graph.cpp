#include "graph/graph.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"

namespace drumlin {
namespace {

/// `in_degrees` counts each node's unsorted parents. Every unsorted node has an unsorted parent, so
/// following those parents must reach a cycle.
Error make_cycle_error(const Graph& graph, const std::vector<std::size_t>& in_degrees) {
  const auto is_unsorted = [&](NodeIndex index) { return in_degrees[index] > 0; };
  NodeIndex current = 0;
  while (!is_unsorted(current)) {
    ++current;
  }
  std::vector<NodeIndex> path;
  std::vector<bool> visited(graph.size());
  while (!visited[current]) {
    visited[current] = true;
    path.push_back(current);
    current = *std::ranges::find_if(graph.get_parents(current), is_unsorted);
  }
  std::vector<std::string> names{graph.get_node(current).unique_id};
  for (; path.back() != current; path.pop_back()) {
    names.push_back(graph.get_node(path.back()).unique_id);
  }
  names.push_back(names.front());
  return Error(graph.get_node(current).location, "Found a cycle: " + join_strings(names, " --> "))
      .with_hint("remove one of these references; a model reads its own table as {{ this }}")
      .with_kind(ErrorKind::Compilation);
}

}  // namespace

Graph::Graph(const Manifest& manifest)
    : manifest_(manifest),
      parents_(manifest.get_nodes().size()),
      children_(manifest.get_nodes().size()) {
  indexes_.reserve(size());
  for (NodeIndex index = 0; index < size(); ++index) {
    indexes_.emplace(&get_node(index), index);
  }
  for (NodeIndex index = 0; index < size(); ++index) {
    link_to_parents(index);
  }
  sort_topologically();
}

void Graph::link_to_parents(NodeIndex index) {
  const Node& child = get_node(index);
  for (const std::string& id : child.depends_on_nodes) {
    const Node* found = manifest_.find_node(id);
    if (found == nullptr) {
      throw Error(child.location, fmt::format("'{}' depends on '{}', which is not in the graph",
                                              child.unique_id, id))
          .with_kind(ErrorKind::Compilation);
    }
    const NodeIndex parent = get_index(*found);
    if (children_[parent].empty() || children_[parent].back() != index) {
      children_[parent].push_back(index);
      parents_[index].push_back(parent);
    }
  }
}

void Graph::sort_topologically() {
  std::vector<std::size_t> in_degrees(size());
  order_.reserve(size());
  for (NodeIndex index = 0; index < size(); ++index) {
    in_degrees[index] = parents_[index].size();
    if (in_degrees[index] == 0) {
      order_.push_back(index);
    }
  }
  for (std::size_t next = 0; next < order_.size(); ++next) {
    for (const NodeIndex child : children_[order_[next]]) {
      if (--in_degrees[child] == 0) {
        order_.push_back(child);
      }
    }
  }
  if (order_.size() < size()) {
    throw make_cycle_error(*this, in_degrees);
  }
}

}  // namespace drumlin

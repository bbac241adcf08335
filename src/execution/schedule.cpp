#include "execution/schedule.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

namespace drumlin {
namespace {

using NodeSet = std::vector<NodeIndex>;

/// Whether a failed upstream test causes `node` to be skipped.
bool should_wait_for_tests(const Node& node) {
  return node.type == ResourceType::Model || node.type == ResourceType::Seed ||
         node.type == ResourceType::Snapshot || node.type == ResourceType::Function;
}

/// The descendants of each node that waits for tests or is tested, as one bit for each such node.
class Descendants {
 public:
  explicit Descendants(const Graph& graph) : bit_indexes_(graph.size()) {
    for (const NodeIndex index : graph.get_topological_order()) {
      const Node& node = graph.get_node(index);
      if (should_wait_for_tests(node) || node.type == ResourceType::Source) {
        bit_indexes_[index] = nodes_.size();
        nodes_.push_back(index);
      }
    }
    descendant_bits_.assign(nodes_.size(), Bits(nodes_.size()));
    for (const NodeIndex index : nodes_ | std::views::reverse) {
      for (const NodeIndex child : graph.get_children(index)) {
        if (const auto bit_index = bit_indexes_[child]) {
          (descendant_bits_[*bit_indexes_[index]] |= descendant_bits_[*bit_index]).set(*bit_index);
        }
      }
    }
  }

  /// Returns the common descendants of `ancestors` that do not descend from another common
  /// descendant.
  NodeSet find_first_common_descendants(const NodeSet& ancestors) const {
    Bits common = Bits(nodes_.size()).set();
    for (const NodeIndex ancestor : ancestors) {
      if (!bit_indexes_[ancestor]) {
        return {};
      }
      common &= descendant_bits_[*bit_indexes_[ancestor]];
    }
    NodeSet first;
    for (auto bit_index = common.find_first(); bit_index != Bits::npos;
         bit_index = common.find_next(bit_index)) {
      first.push_back(nodes_[bit_index]);
      common -= descendant_bits_[bit_index];
    }
    return first;
  }

 private:
  using Bits = boost::dynamic_bitset<>;

  NodeSet nodes_;  ///< Parents before children.
  std::vector<std::optional<std::size_t>> bit_indexes_;
  std::vector<Bits> descendant_bits_;
};

/// Creates a vertex for each node of `graph` at the node's index, with no edges.
Schedule make_edgeless_schedule(const Graph& graph, std::span<const NodeIndex> selected) {
  Schedule schedule;
  schedule.vertices.resize(graph.size());
  for (const NodeIndex index : selected) {
    schedule.vertices[index].node = &graph.get_node(index);
  }
  return schedule;
}

class BuildScheduler {
 public:
  BuildScheduler(const Graph& graph, std::span<const NodeIndex> selected)
      : graph_(graph),
        schedule_(make_edgeless_schedule(graph, selected)),
        entry_vertices_(graph.size()) {
    std::ranges::iota(entry_vertices_, 0);
    std::vector<bool> is_linked(graph.size());
    for (const NodeIndex index : selected) {
      is_linked[index] =
          graph.get_node(index).type == ResourceType::UnitTest && link_unit_test(index);
    }
    for (const NodeIndex index : graph.get_topological_order()) {
      if (!is_linked[index]) {
        for (const NodeIndex parent : graph.get_parents(index)) {
          schedule_.add_edge(parent, entry_vertices_[index]);
        }
      }
    }
    for (const auto& [tested, tests] : group_tests_by_parents(selected)) {
      add_barrier(tested, tests);
    }
  }

  Schedule take_schedule() { return std::move(schedule_); }

 private:
  /// Makes the unit `test` wait for all dependencies of its model, and the model wait for `test`.
  /// As in dbt, a model's unit tests run sequentially, so the first failure skips the others.
  /// Returns false if the model is not selected.
  bool link_unit_test(NodeIndex test) {
    const std::vector<std::string>& parents = graph_.get_node(test).depends_on_nodes;
    const Node* tested =
        parents.empty() ? nullptr : graph_.get_manifest().find_node(parents.front());
    if (tested == nullptr) {
      return false;
    }
    const NodeIndex model = graph_.get_index(*tested);
    if (schedule_.vertices[model].node == nullptr) {
      return false;
    }
    if (entry_vertices_[model] == model) {
      entry_vertices_[model] = schedule_.add_vertex();
    }
    const auto last = last_unit_tests_.try_emplace(model, entry_vertices_[model]).first;
    schedule_.add_edge(std::exchange(last->second, test), test);
    schedule_.add_edge(test, model);
    return true;
  }

  std::map<NodeSet, NodeSet> group_tests_by_parents(std::span<const NodeIndex> selected) const {
    std::map<NodeSet, NodeSet> tests;
    for (const NodeIndex index : selected) {
      if (graph_.get_node(index).type == ResourceType::Test && !graph_.get_parents(index).empty()) {
        NodeSet parents(std::from_range, graph_.get_parents(index));
        std::ranges::sort(parents);
        tests[std::move(parents)].push_back(index);
      }
    }
    return tests;
  }

  /// One barrier vertex between `tests` and the nodes that wait for them avoids an edge for every
  /// pair.
  void add_barrier(const NodeSet& tested, const NodeSet& tests) {
    const Schedule::Index barrier = schedule_.add_vertex();
    for (const NodeIndex test : tests) {
      schedule_.add_edge(test, barrier);
    }
    for (const NodeIndex waiting : find_first_descendants(tested)) {
      if (should_wait_for_tests(graph_.get_node(waiting))) {
        schedule_.add_edge(barrier, entry_vertices_[waiting]);
      }
    }
  }

  NodeSet find_first_descendants(const NodeSet& tested) {
    if (tested.size() == 1) {
      return {std::from_range, graph_.get_children(tested.front())};
    }
    if (!descendants_) {
      descendants_.emplace(graph_);
    }
    return descendants_->find_first_common_descendants(tested);
  }

  const Graph& graph_;
  Schedule schedule_;
  /// For each node, the vertex that receives its incoming edges: a barrier before its unit tests,
  /// or the node's vertex.
  std::vector<Schedule::Index> entry_vertices_;
  std::map<NodeIndex, Schedule::Index> last_unit_tests_;
  std::optional<Descendants> descendants_;
};

}  // namespace

Schedule::Index Schedule::add_vertex(const Node* node) {
  vertices.push_back({.node = node});
  return static_cast<Index>(vertices.size() - 1);
}

std::vector<const Node*> Schedule::get_nodes() const {
  std::vector<const Node*> found;
  for (const Vertex& vertex : vertices) {
    if (vertex.node != nullptr) {
      found.push_back(vertex.node);
    }
  }
  return found;
}

Schedule make_unordered_schedule(std::span<const Node* const> nodes) {
  Schedule schedule;
  for (const Node* node : nodes) {
    schedule.add_vertex(node);
  }
  return schedule;
}

Schedule make_topological_schedule(const Graph& graph, std::span<const NodeIndex> selected) {
  Schedule schedule = make_edgeless_schedule(graph, selected);
  for (const NodeIndex index : graph.get_topological_order()) {
    schedule.vertices[index].children.assign_range(graph.get_children(index));
  }
  return schedule;
}

Schedule make_build_schedule(const Graph& graph, std::span<const NodeIndex> selected) {
  return BuildScheduler(graph, selected).take_schedule();
}

}  // namespace drumlin

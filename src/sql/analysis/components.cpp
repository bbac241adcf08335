#include "sql/analysis/components.h"

#include <algorithm>
#include <limits>

namespace drumlin {

// Tarjan's algorithm, with an explicit call stack.
void visit_components(
    const DependencyGraph& graph, FollowedInputs followed_inputs,
    const std::function<void(std::span<const DependencyGraph::NodeIndex> component)>& visit) {
  using NodeIndex = DependencyGraph::NodeIndex;
  constexpr std::size_t unvisited = 0;
  constexpr std::size_t finished = std::numeric_limits<std::size_t>::max();
  struct Frame {
    NodeIndex node;
    std::size_t position;  ///< In `unfinished`, from 1.
    std::size_t next_input = 0;
  };
  std::vector<std::size_t> low_links(graph.nodes.size(), unvisited);
  std::vector<NodeIndex> unfinished;
  std::vector<Frame> frames;
  const auto enter_node = [&](NodeIndex node) {
    if (followed_inputs == FollowedInputs::Values &&
        graph.nodes[node].kind == DependencyGraph::NodeKind::Rows) {
      low_links[node] = finished;
    } else if (low_links[node] == unvisited) {
      unfinished.push_back(node);
      low_links[node] = unfinished.size();
      frames.push_back({.node = node, .position = unfinished.size()});
    }
  };

  std::vector<NodeIndex> roots{graph.rows};
  roots.append_range(graph.outputs);
  roots.push_back(graph.unlisted_outputs);
  for (const NodeIndex root : roots) {
    for (enter_node(root); !frames.empty();) {
      Frame& frame = frames.back();
      const std::vector<NodeIndex>& inputs = graph.nodes[frame.node].inputs;
      if (frame.next_input < inputs.size()) {
        enter_node(inputs[frame.next_input++]);
        continue;
      }
      for (const NodeIndex input : inputs) {
        low_links[frame.node] = std::min(low_links[frame.node], low_links[input]);
      }
      if (low_links[frame.node] == frame.position) {
        const auto component = std::span(unfinished).subspan(frame.position - 1);
        visit(component);
        for (const NodeIndex member : component) {
          low_links[member] = finished;
        }
        unfinished.resize(frame.position - 1);
      }
      frames.pop_back();
    }
  }
}

}  // namespace drumlin

#include "sql/analysis/column_lineage.h"

#include <algorithm>

#include "sql/analysis/components.h"

namespace drumlin {
namespace {

template <typename Element>
void sort_unique(std::vector<Element>& elements) {
  std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
}

}  // namespace

std::vector<std::vector<SourceColumn>> trace_column_lineage(const DependencyGraph& graph) {
  using NodeIndex = DependencyGraph::NodeIndex;
  // Sets of source nodes. The first is empty, and a node that adds nothing shares its input's.
  std::vector<std::vector<NodeIndex>> sets(1);
  std::vector<std::size_t> set_indexes(graph.nodes.size());
  std::vector<std::size_t> input_sets;
  visit_components(graph, FollowedInputs::Values, [&](std::span<const NodeIndex> component) {
    input_sets.clear();
    for (const NodeIndex member : component) {
      if (graph.nodes[member].kind == DependencyGraph::NodeKind::SourceColumn) {
        input_sets.push_back(sets.size());
        sets.push_back({member});
      }
      for (const NodeIndex input : graph.nodes[member].inputs) {
        input_sets.push_back(set_indexes[input]);
      }
    }
    std::erase(input_sets, 0);
    sort_unique(input_sets);
    std::size_t result = input_sets.empty() ? 0 : input_sets.back();
    if (input_sets.size() > 1) {
      std::vector<NodeIndex> merged;
      for (const std::size_t index : input_sets) {
        merged.append_range(sets[index]);
      }
      sort_unique(merged);
      if (merged.size() > sets[result].size()) {
        result = sets.size();
        sets.push_back(std::move(merged));
      }
    }
    for (const NodeIndex member : component) {
      set_indexes[member] = result;
    }
  });

  std::vector<std::vector<SourceColumn>> lineage;
  lineage.reserve(graph.outputs.size());
  for (const NodeIndex output : graph.outputs) {
    std::vector<SourceColumn>& sources = lineage.emplace_back();
    for (const NodeIndex source : sets[set_indexes[output]]) {
      sources.push_back(graph.nodes[source].source);
    }
    std::ranges::sort(sources);
  }
  return lineage;
}

}  // namespace drumlin

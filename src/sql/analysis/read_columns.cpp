#include "sql/analysis/read_columns.h"

#include <algorithm>

namespace drumlin {
namespace {

using NodeIndex = DependencyGraph::NodeIndex;

std::vector<ReadColumns> collect_sources(const DependencyGraph& graph,
                                         std::vector<NodeIndex> pending) {
  std::vector<ReadColumns> tables(graph.query->external_tables.size());
  std::vector<bool> is_visited(graph.nodes.size());
  for (pending.push_back(graph.rows); !pending.empty();) {
    const NodeIndex index = pending.back();
    pending.pop_back();
    if (is_visited[index]) {
      continue;
    }
    is_visited[index] = true;
    const DependencyGraph::Node& node = graph.nodes[index];
    pending.append_range(node.inputs);
    if (node.kind != DependencyGraph::NodeKind::SourceColumn) {
      continue;
    }
    if (ReadColumns& table = tables[node.source.table_index]; node.source.name.empty()) {
      table.reads_all = true;
    } else {
      table.names.push_back(node.source.name);
    }
  }
  for (ReadColumns& table : tables) {
    std::ranges::sort(table.names);
  }
  return tables;
}

}  // namespace

std::vector<ReadColumns> find_read_columns(const DependencyGraph& graph) {
  std::vector<NodeIndex> roots = graph.outputs;
  roots.push_back(graph.unlisted_outputs);
  return collect_sources(graph, std::move(roots));
}

std::vector<ReadColumns> find_read_columns(const DependencyGraph& graph,
                                           std::span<const std::size_t> required_outputs) {
  std::vector<NodeIndex> roots;
  for (const std::size_t index : required_outputs) {
    roots.push_back(graph.outputs[index]);
  }
  return collect_sources(graph, std::move(roots));
}

}  // namespace drumlin

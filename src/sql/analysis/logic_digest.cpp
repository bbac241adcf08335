#include "sql/analysis/logic_digest.h"

#include "common/text.h"
#include "sql/analysis/components.h"
#include "sql/analysis/stable_hash.h"

namespace drumlin {
namespace {

using NodeIndex = DependencyGraph::NodeIndex;
using NodeKind = DependencyGraph::NodeKind;

std::vector<std::uint64_t> get_table_digests(const BoundQuery& query,
                                             const SourceDigests& sources) {
  std::vector<std::uint64_t> digests;
  digests.reserve(query.external_tables.size());
  for (std::uint32_t index = 0; index < query.external_tables.size(); ++index) {
    digests.push_back(sources.get_rows_digest
                          ? sources.get_rows_digest(index)
                          : hash_values(to_lower(query.external_tables[index].name->back().name)));
  }
  return digests;
}

std::uint64_t hash_inputs(const DependencyGraph::Node& node,
                          const std::vector<std::uint64_t>& digests) {
  if (node.label == 0 && node.inputs.size() == 1) {
    return digests[node.inputs.front()];
  }
  StableHash hash;
  hash.add_value(node.label);
  for (const NodeIndex input : node.inputs) {
    hash.add_value(digests[input]);
  }
  return hash.get_digest();
}

/// Each node of a cycle depends on all the others. Their positions stand for them as inputs.
void hash_cycle(const DependencyGraph& graph, std::span<const NodeIndex> cycle,
                std::vector<std::uint64_t>& digests) {
  for (std::size_t position = 0; position < cycle.size(); ++position) {
    digests[cycle[position]] = position;
  }
  StableHash hash;
  for (const NodeIndex member : cycle) {
    hash.add_value(hash_inputs(graph.nodes[member], digests));
  }
  for (const NodeIndex member : cycle) {
    digests[member] = hash_values(hash.get_digest(), digests[member]);
  }
}

}  // namespace

LogicDigests compute_logic_digests(const DependencyGraph& graph, const SourceDigests& sources) {
  const std::vector<std::uint64_t> table_digests = get_table_digests(*graph.query, sources);
  std::vector<std::uint64_t> digests(graph.nodes.size());
  visit_components(graph, FollowedInputs::All, [&](std::span<const NodeIndex> component) {
    const DependencyGraph::Node& node = graph.nodes[component.front()];
    std::uint64_t& digest = digests[component.front()];
    if (component.size() > 1) {
      hash_cycle(graph, component, digests);
    } else if (node.kind == NodeKind::SourceRows) {
      digest = table_digests[node.source.table_index];
    } else if (node.kind == NodeKind::SourceColumn) {
      digest = hash_values(table_digests[node.source.table_index], to_lower(node.source.name),
                           sources.get_column_digest ? sources.get_column_digest(node.source) : 0);
    } else {
      digest = hash_inputs(node, digests);
    }
  });

  LogicDigests result{
      .rows = digests[graph.rows],
      .unlisted_columns = hash_values(digests[graph.unlisted_outputs], digests[graph.rows])};
  for (const NodeIndex output : graph.outputs) {
    result.values.push_back(digests[output]);
    result.columns.push_back(hash_values(digests[output], result.rows));
  }
  return result;
}

}  // namespace drumlin

#include "analysis/query_lineage.h"

#include <algorithm>
#include <set>

#include "sql/analysis/column_lineage.h"
#include "sql/binder/bind.h"

namespace drumlin {
namespace {

/// Returns the index of the only external table that the unlisted outputs of `graph` come from.
std::optional<std::uint32_t> find_star_table(const DependencyGraph& graph) {
  using NodeKind = DependencyGraph::NodeKind;
  std::set<std::uint32_t> tables;
  std::set<DependencyGraph::NodeIndex> visited;
  for (std::vector pending{graph.unlisted_outputs}; !pending.empty();) {
    const DependencyGraph::NodeIndex index = pending.back();
    pending.pop_back();
    const DependencyGraph::Node& node = graph.nodes[index];
    if (node.kind == NodeKind::SourceColumn) {
      tables.insert(node.source.table_index);
    } else if (node.kind == NodeKind::Value && visited.insert(index).second) {
      pending.append_range(node.inputs);
    }
  }
  return tables.size() == 1 ? std::optional(*tables.begin()) : std::nullopt;
}

ColumnLineage& get_or_add_column(NodeLineage& lineage, std::string_view name) {
  const auto found = std::ranges::find(lineage.columns, name, &ColumnLineage::name);
  return found != lineage.columns.end() ? *found : lineage.columns.emplace_back(std::string(name));
}

}  // namespace

void add_query_lineage(const Node& node, const BoundQuery& query,
                       std::span<const UpstreamTable> tables, NodeLineage& lineage) {
  const DependencyGraph graph = build_dependency_graph(query);
  const std::vector<std::vector<SourceColumn>> sources = trace_column_lineage(graph);
  const std::vector<OutputColumn>& outputs = query.get_output().columns;
  // A table's names differ from the query's where the warehouse renames a repeated one.
  const Columns stored = get_output_schema(query).columns;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const std::string_view name = stored.size() == outputs.size()
                                      ? std::string_view(stored[index].name)
                                      : outputs[index].name;
    if (name.empty()) {
      continue;
    }
    std::vector<UpstreamColumn>& inputs = get_or_add_column(lineage, name).inputs;
    for (const SourceColumn& source : sources[index]) {
      UpstreamColumn input{.table = tables[source.table_index], .name = source.name};
      if (!input.name.empty() && input.table.node != &node &&
          !std::ranges::contains(inputs, input)) {
        inputs.push_back(std::move(input));
      }
    }
  }
  if (query.get_output().is_open && !lineage.star_table) {
    if (const auto index = find_star_table(graph); index && tables[*index].node != &node) {
      lineage.star_table = tables[*index];
    }
  }
}

}  // namespace drumlin

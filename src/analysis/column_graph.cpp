#include "analysis/column_graph.h"

#include <algorithm>

namespace drumlin {
namespace {

/// Prefers an exact match to a case-insensitive one.
const ColumnLineage* find_lineage(const NodeLineage& lineage, std::string_view name) {
  auto found = std::ranges::find(lineage.columns, name, &ColumnLineage::name);
  if (found == lineage.columns.end()) {
    found = std::ranges::find_if(lineage.columns, [&](const ColumnLineage& column) {
      return equals_ignoring_case(column.name, name);
    });
  }
  return found != lineage.columns.end() ? &*found : nullptr;
}

bool is_same_table(const UpstreamTable& left, const UpstreamTable& right) {
  return left.node == right.node && equals_ignoring_case(left.name, right.name);
}

bool is_listed_column(ProjectAnalysis& analysis, const UpstreamColumn& column) {
  return column.table.node != nullptr &&
         find_column(analysis.analyze_node(*column.table.node).schema->columns, column.name) !=
             nullptr;
}

}  // namespace

std::vector<UpstreamColumn> get_column_inputs(ProjectAnalysis& analysis,
                                              const UpstreamColumn& column) {
  if (column.table.node == nullptr) {
    return {};
  }
  const NodeLineage& lineage = analysis.analyze_node(*column.table.node).lineage;
  if (const ColumnLineage* listed = find_lineage(lineage, column.name)) {
    return listed->inputs;
  }
  if (lineage.star_table && !is_listed_column(analysis, column)) {
    return {{.table = *lineage.star_table, .name = column.name}};
  }
  return {};
}

std::vector<UpstreamColumn> get_column_outputs(ProjectAnalysis& analysis, const Node& reader,
                                               const UpstreamColumn& column) {
  const NodeLineage& lineage = analysis.analyze_node(reader).lineage;
  std::vector<UpstreamColumn> outputs;
  for (const ColumnLineage& output : lineage.columns) {
    if (std::ranges::any_of(output.inputs, [&](const UpstreamColumn& input) {
          return is_same_table(input.table, column.table) &&
                 equals_ignoring_case(input.name, column.name);
        })) {
      outputs.push_back({.table = {.node = &reader}, .name = output.name});
    }
  }
  if (lineage.star_table && is_same_table(*lineage.star_table, column.table) &&
      find_lineage(lineage, column.name) == nullptr && !is_listed_column(analysis, column)) {
    outputs.push_back({.table = {.node = &reader}, .name = column.name});
  }
  return outputs;
}

std::vector<const Node*> get_query_nodes(const Manifest& manifest) {
  std::vector<const Node*> nodes;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::Model || node.type == ResourceType::Snapshot) {
      nodes.push_back(&node);
    }
  }
  return nodes;
}

std::string format_column_name(const std::string& name, const Syntax& syntax) {
  std::string lower_name = to_lower(name);
  return syntax.fold_identifier(lower_name) == name ? lower_name : name;
}

}  // namespace drumlin

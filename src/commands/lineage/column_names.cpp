#include "commands/lineage/column_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/column_graph.h"
#include "analysis/setting_checks.h"

namespace drumlin {
namespace {

/// Returns the names of `node`, from the shortest to the longest.
std::vector<std::string> list_node_names(const Node& node) {
  if (node.type == ResourceType::Source) {
    return {node.name, node.source_name + '.' + node.name, node.unique_id};
  }
  const std::string name =
      node.name + (node.version.has_value() ? ".v" + node.version.to_str() : "");
  return {name, node.package + '.' + name, node.unique_id};
}

}  // namespace

ColumnNames::ColumnNames(ProjectAnalysis& analysis)
    : analysis_(analysis), manifest_(analysis.get_scope().manifest) {
  for (const Node& node : manifest_.get_nodes()) {
    if (node.has_relation() || node.is_ephemeral() || node.type == ResourceType::Source) {
      for (const std::string& name : list_node_names(node)) {
        nodes_by_name_[name].push_back(&node);
      }
    }
  }
}

/// As in `ref`, a model, seed or snapshot takes precedence over a source with the same name.
const Node* ColumnNames::find_node(std::string_view name) const {
  const auto found = nodes_by_name_.find(name);
  if (found == nodes_by_name_.end()) {
    return nullptr;
  }
  std::vector<const Node*> nodes = found->second;
  if (nodes.size() > 1) {
    std::erase_if(nodes, [](const Node* node) { return node->type == ResourceType::Source; });
  }
  return nodes.size() == 1 ? nodes.front() : nullptr;
}

std::string ColumnNames::format_table_label(const UpstreamTable& table) const {
  if (table.node == nullptr) {
    return table.name;
  }
  const std::vector<std::string> names = list_node_names(*table.node);
  const auto unique_name = std::ranges::find_if(
      names, [&](const std::string& name) { return find_node(name) == table.node; });
  return unique_name != names.end() ? *unique_name : names.back();
}

std::string ColumnNames::format_label(const UpstreamColumn& column) const {
  return format_table_label(column.table) + '.' +
         format_column_name(column.name, analysis_.get_dialect());
}

UpstreamColumn ColumnNames::resolve_column(const Node& node, std::string_view name) const {
  // A source may name the table of a seed or a model.
  const Node* owner =
      node.type == ResourceType::Source ? analysis_.find_owner(node, node.relation) : nullptr;
  const Node& table = owner != nullptr && owner->has_relation() ? *owner : node;
  const TableSchema& schema = *analysis_.analyze_node(table).schema;
  const std::string unquoted = as_identifier(name).value_or(std::string(name));
  const Column* column = find_column(schema.columns, unquoted);
  if (column == nullptr && !schema.is_open) {
    throw Error(fmt::format("{} has no column named '{}'", format_table_label({&node}), name))
        .with_code(ErrorCode::UnknownColumn)
        .with_hint(format_column_hint(name, schema.columns));
  }
  return {
      .table = {.node = &table},
      .name = column != nullptr ? column->name : analysis_.get_dialect().fold_identifier(unquoted)};
}

bool ColumnNames::is_read_by_name(const UpstreamColumn& column) const {
  const std::vector<const Node*> readers = get_query_nodes(manifest_);
  analysis_.analyze_nodes(readers);
  return std::ranges::any_of(readers, [&](const Node* reader) {
    return !get_column_outputs(analysis_, *reader, column).empty();
  });
}

UpstreamColumn ColumnNames::resolve_label(std::string_view label) const {
  const std::size_t last_dot = label.rfind('.');
  if (last_dot == std::string_view::npos || last_dot == 0 || last_dot + 1 == label.size()) {
    throw Error(fmt::format("expected NAME.COLUMN, got '{}'", label))
        .with_hint("name a model, seed, snapshot or source table and its column: orders.amount");
  }
  // Both the table's name and the column's may contain dots.
  for (std::size_t dot = last_dot; dot != std::string_view::npos && dot > 0;
       dot = label.rfind('.', dot - 1)) {
    const std::string name(label.substr(0, dot));
    const Node* node = find_node(name);
    if (node == nullptr && nodes_by_name_.contains(name)) {
      std::vector<std::string> labels;
      for (const Node* candidate : nodes_by_name_.at(name)) {
        labels.push_back(format_table_label({candidate}));
      }
      throw Error(fmt::format("the name '{}' is ambiguous", name))
          .with_hint("write one of " + join_strings(labels, ", "));
    }
    // The name of a versioned model means its latest version.
    node = node != nullptr ? node
                           : manifest_.find_ref({.name = name}, manifest_.get_root_package_name());
    if (node != nullptr) {
      return resolve_column(*node, label.substr(dot + 1));
    }
  }
  UpstreamColumn column{.table = {.name = std::string(label.substr(0, last_dot))},
                        .name = std::string(label.substr(last_dot + 1))};
  if (is_read_by_name(column)) {
    return column;
  }
  std::vector<std::string> names = std::ranges::to<std::vector>(std::views::keys(nodes_by_name_));
  std::ranges::sort(names);
  const std::optional<std::string> match = find_closest_match(column.table.name, names);
  throw Error(fmt::format("there is no model, seed, snapshot or source table named '{}'",
                          column.table.name))
      .with_hint(match ? fmt::format("did you mean '{}'?", *match) : "`drumlin list` shows them");
}

}  // namespace drumlin

#include "commands/lineage/lineage_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/column_graph.h"
#include "commands/lineage/column_names.h"

namespace drumlin {
namespace {

constexpr int document_version = 1;

/// The nodes that read each node. The key of a table that is no node is null.
using Readers = std::map<const Node*, std::vector<const Node*>>;

Readers find_readers(ProjectAnalysis& analysis) {
  const std::vector<const Node*> nodes = get_query_nodes(analysis.get_scope().manifest);
  analysis.analyze_nodes(nodes);
  Readers readers;
  for (const Node* node : nodes) {
    const auto add_reader = [&](const Node* table) {
      if (std::vector<const Node*>& list = readers[table]; list.empty() || list.back() != node) {
        list.push_back(node);
      }
    };
    std::ranges::for_each(analysis.get_parents(*node), add_reader);
    const NodeLineage& lineage = analysis.analyze_node(*node).lineage;
    for (const ColumnLineage& column : lineage.columns) {
      for (const UpstreamColumn& input : column.inputs) {
        add_reader(input.table.node);
      }
    }
    if (lineage.star_table) {
      add_reader(lineage.star_table->node);
    }
  }
  return readers;
}

class LineageTracer {
 public:
  LineageTracer(ProjectAnalysis& analysis, LineageDirection direction)
      : analysis_(analysis), names_(analysis), tree_{.direction = direction} {}

  LineageTree trace_column(std::string_view label) {
    const UpstreamColumn root = names_.resolve_label(label);
    if (tree_.direction == LineageDirection::Downstream) {
      readers_ = find_readers(analysis_);
    }
    add_entry(root);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the vector.
    for (std::size_t index = 0; index < tree_.entries.size(); ++index) {
      for (const UpstreamColumn& neighbor : find_neighbors(tree_.entries[index].column)) {
        const std::size_t child = add_entry(neighbor);
        tree_.entries[index].children.push_back(child);
      }
    }
    return std::move(tree_);
  }

 private:
  std::size_t add_entry(const UpstreamColumn& column) {
    std::string label = names_.format_label(column);
    const auto [entry, is_new] =
        indexes_.try_emplace({column.table.node, label}, tree_.entries.size());
    if (is_new) {
      tree_.entries.push_back({.column = column,
                               .table_label = names_.format_table_label(column.table),
                               .label = std::move(label)});
    }
    return entry->second;
  }

  std::vector<UpstreamColumn> find_neighbors(const UpstreamColumn& column) {
    if (tree_.direction == LineageDirection::Upstream) {
      record_gap(column.table.node);
      return get_column_inputs(analysis_, column);
    }
    std::vector<UpstreamColumn> outputs;
    for (const Node* reader : readers_[column.table.node]) {
      record_gap(column.table.node != nullptr ? reader : nullptr);
      outputs.append_range(get_column_outputs(analysis_, *reader, column));
    }
    return outputs;
  }

  void record_gap(const Node* node) {
    if (node == nullptr || std::ranges::contains(tree_.gaps, node, &LineageTree::Gap::node)) {
      return;
    }
    if (const NodeAnalysis& result = analysis_.analyze_node(*node);
        result.coverage != Coverage::Complete || !result.errors.empty()) {
      tree_.gaps.push_back({.node = node,
                            .label = names_.format_table_label({node}),
                            .reason = result.errors.empty() ? result.coverage_reason
                                                            : result.errors.front().message});
    }
  }

  ProjectAnalysis& analysis_;
  ColumnNames names_;
  LineageTree tree_;
  Readers readers_;
  std::map<std::pair<const Node*, std::string>, std::size_t> indexes_;
};

}  // namespace

LineageTree trace_lineage(ProjectAnalysis& analysis, std::string_view label,
                          LineageDirection direction) {
  return LineageTracer(analysis, direction).trace_column(label);
}

std::string format_lineage_tree(const LineageTree& tree) {
  struct Line {
    std::size_t index = 0;
    std::string prefix;
    std::string child_prefix;
  };
  std::vector<std::string> lines;
  std::vector<bool> is_expanded(tree.entries.size());
  for (std::vector<Line> pending{{}}; !pending.empty();) {
    const Line line = std::move(pending.back());
    pending.pop_back();
    const LineageTree::Entry& entry = tree.entries[line.index];
    const bool is_repeated = is_expanded[line.index] && !entry.children.empty();
    is_expanded[line.index] = true;
    lines.push_back(line.prefix + entry.label + (is_repeated ? " (shown above)" : ""));
    for (std::size_t count = is_repeated ? 0 : entry.children.size(); count > 0; --count) {
      const bool is_last = count == entry.children.size();
      pending.push_back({.index = entry.children[count - 1],
                         .prefix = line.child_prefix + (is_last ? "└─ " : "├─ "),
                         .child_prefix = line.child_prefix + (is_last ? "   " : "│  ")});
    }
  }
  for (const LineageTree::Gap& gap : tree.gaps) {
    lines.push_back(fmt::format("{}The lineage through {} may be incomplete: {}",
                                &gap == &tree.gaps.front() ? "\n" : "", gap.label, gap.reason));
  }
  return join_strings(lines, "\n");
}

Value build_lineage_document(const LineageTree& tree) {
  const char* direction = tree.direction == LineageDirection::Upstream ? "upstream" : "downstream";
  List columns;
  columns.reserve(tree.entries.size());
  for (const LineageTree::Entry& entry : tree.entries) {
    List children;
    children.reserve(entry.children.size());
    for (const std::size_t child : entry.children) {
      children.emplace_back(tree.entries[child].label);
    }
    const Node* node = entry.column.table.node;
    columns.emplace_back(
        Dict{{"id", entry.label},
             {"unique_id", node != nullptr ? Value(node->unique_id) : Value::make_none()},
             {"name", entry.table_label},
             {"column", entry.column.name},
             {direction, std::move(children)}});
  }
  List gaps;
  gaps.reserve(tree.gaps.size());
  for (const LineageTree::Gap& gap : tree.gaps) {
    gaps.emplace_back(
        Dict{{"unique_id", gap.node->unique_id}, {"name", gap.label}, {"reason", gap.reason}});
  }
  return Dict{{"version", document_version},
              {"root", tree.entries.front().label},
              {"direction", direction},
              {"columns", std::move(columns)},
              {"not_analysed", std::move(gaps)}};
}

}  // namespace drumlin

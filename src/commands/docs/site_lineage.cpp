#include "commands/docs/site_lineage.h"

#include <cstdint>
#include <set>
#include <string_view>
#include <unordered_map>

namespace drumlin {
namespace {

/// Assigns indexes to nodes and columns in order of first use. It references the caller's strings.
class LineageSerializer {
 public:
  /// The index of a node, and the index of one of its columns.
  using ColumnIndex = std::pair<std::size_t, std::size_t>;

  std::size_t intern_node(std::string_view id, bool is_opaque = false) {
    const auto [found, is_new] = node_indexes_.try_emplace(id, nodes_.size());
    if (is_new) {
      nodes_.push_back({.id = id, .is_opaque = is_opaque});
    }
    return found->second;
  }

  ColumnIndex intern_column(std::string_view node_id, std::string_view name) {
    const std::size_t node_index = intern_node(node_id);
    NodeEntry& node = nodes_[node_index];
    const auto [found, is_new] = node.column_indexes.try_emplace(name, node.columns.size());
    if (is_new) {
      node.columns.push_back({.name = name});
    }
    return {node_index, found->second};
  }

  void add_edge(ColumnIndex upstream, ColumnIndex downstream) {
    nodes_[downstream.first].columns[downstream.second].upstream.insert(upstream);
  }

  List build_documents() const {
    List documents;
    for (const NodeEntry& node : nodes_) {
      List columns;
      for (const ColumnEntry& column : node.columns) {
        List items{Value(column.name)};
        for (const auto& [node_index, column_index] : column.upstream) {
          items.emplace_back(static_cast<std::int64_t>(node_index));
          items.emplace_back(static_cast<std::int64_t>(column_index));
        }
        columns.emplace_back(std::move(items));
      }
      Dict document{{"id", node.id}, {"columns", std::move(columns)}};
      if (node.is_opaque) {
        document.set_value("opaque", true);
      }
      documents.emplace_back(std::move(document));
    }
    return documents;
  }

 private:
  struct ColumnEntry {
    std::string_view name;
    std::set<ColumnIndex> upstream;
  };

  struct NodeEntry {
    std::string_view id;
    bool is_opaque = false;
    std::vector<ColumnEntry> columns;
    std::unordered_map<std::string_view, std::size_t> column_indexes;
  };

  std::vector<NodeEntry> nodes_;
  std::unordered_map<std::string_view, std::size_t> node_indexes_;
};

}  // namespace

List serialize_site_lineage(const SiteLineage& lineage) {
  LineageSerializer serializer;
  // A node's own columns are interned first, so that they keep their order.
  for (const auto& [id, node] : lineage) {
    serializer.intern_node(id, node.is_opaque);
    for (const SiteColumn& column : node.columns) {
      serializer.intern_column(id, column.name);
    }
  }
  for (const auto& [id, node] : lineage) {
    for (const SiteColumn& column : node.columns) {
      const auto downstream = serializer.intern_column(id, column.name);
      for (const SiteColumnReference& input : column.upstream) {
        serializer.add_edge(serializer.intern_column(input.node_id, input.column), downstream);
      }
    }
  }
  return serializer.build_documents();
}

}  // namespace drumlin

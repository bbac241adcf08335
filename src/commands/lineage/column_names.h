#pragma once

#include <string>
#include <string_view>

#include "analysis/project_analysis.h"

namespace drumlin {

/// Converts between columns and their labels, which have the form `NAME.COLUMN`.
class ColumnNames {
 public:
  explicit ColumnNames(ProjectAnalysis& analysis);

  /// Returns the shortest name that identifies `table`: `orders`, `orders.v2`, `raw.orders`.
  std::string format_table_label(const UpstreamTable& table) const;
  std::string format_label(const UpstreamColumn& column) const;

  /// Returns the column that `label` names. Its table is a node, or else a table that a query reads
  /// by its own name. Throws if there is no such table, or if it certainly lacks the column.
  UpstreamColumn resolve_label(std::string_view label) const;

 private:
  const Node* find_node(std::string_view name) const;
  UpstreamColumn resolve_column(const Node& node, std::string_view name) const;
  bool is_read_by_name(const UpstreamColumn& column) const;

  ProjectAnalysis& analysis_;
  const Manifest& manifest_;
  StringMap<std::vector<const Node*>> nodes_by_name_;  ///< Each node is under all of its names.
};

}  // namespace drumlin

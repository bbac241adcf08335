#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/project_analysis.h"

namespace drumlin {

enum class LineageDirection : std::uint8_t { Upstream, Downstream };

/// The columns that are reachable from one column in one direction.
struct LineageTree {
  struct Entry {
    UpstreamColumn column;
    std::string table_label;
    std::string label;
    std::vector<std::size_t> children;  ///< Indexes of `entries`. Two entries may share a child.
  };
  /// A node whose query was not completely analysed, so that columns may be missing.
  struct Gap {
    const Node* node = nullptr;
    std::string label;
    std::string reason;
  };

  LineageDirection direction = LineageDirection::Upstream;
  std::vector<Entry> entries;  ///< The root is first.
  std::vector<Gap> gaps;
};

/// Traces the column that `label` names. See `ColumnNames::resolve_label`.
LineageTree trace_lineage(ProjectAnalysis& analysis, std::string_view label,
                          LineageDirection direction);

std::string format_lineage_tree(const LineageTree& tree);
Value build_lineage_document(const LineageTree& tree);

}  // namespace drumlin

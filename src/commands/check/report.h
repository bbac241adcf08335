#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "analysis/project_analysis.h"

namespace drumlin {

/// The findings of `check` for the selected nodes.
struct CheckReport {
  struct NodeError {
    const Node* node = nullptr;
    const Error* error = nullptr;
  };
  struct Gap {
    const Node* node = nullptr;
    const NodeAnalysis* analysis = nullptr;
  };

  std::size_t query_count = 0;
  std::vector<NodeError> errors;
  std::vector<Gap> gaps;  ///< The queries that were not completely analysed.
};

/// Analyses `nodes`. The report refers to `analysis`.
CheckReport check_nodes(ProjectAnalysis& analysis, std::span<const Node* const> nodes);

std::string format_check_report(const CheckReport& report);
Value build_check_document(const CheckReport& report);

/// Returns one GitHub Actions workflow command for each error. `project_prefix` is the project's
/// directory relative to the repository.
std::vector<std::string> format_github_annotations(const CheckReport& report,
                                                   const std::filesystem::path& project_prefix);

}  // namespace drumlin

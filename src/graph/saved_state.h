#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "graph/node_changes.h"
#include "graph/node_set.h"
#include "project/project.h"

namespace drumlin {

/// The selection methods that compare with the artifacts of an earlier run. Each artifact is read
/// on demand, and a method throws an Error if the one that it needs is missing.
class SavedState {
 public:
  SavedState(const Project& project, const Graph& graph,
             std::optional<std::filesystem::path> directory)
      : project_(project), graph_(graph), directory_(std::move(directory)) {}

  /// `state:`. A breaking change to a contract is an Error if the model has versions, and
  /// otherwise a warning.
  NodeSet select_by_state(const std::string& kind);
  /// `result:`
  NodeSet select_by_result(const std::string& status) const;
  /// `source_status:`
  NodeSet select_by_source_status(const std::string& status) const;

 private:
  std::filesystem::path get_state_directory(std::string_view method) const;
  void compare_manifests();
  NodeSet find_nodes_by_id(const std::vector<std::string>& unique_ids) const;

  const Project& project_;
  const Graph& graph_;
  std::optional<std::filesystem::path> directory_;
  std::optional<std::vector<Changes>> changes_;
  std::vector<BreakingChange> unreported_breaking_changes_;
};

}  // namespace drumlin

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/text.h"
#include "graph/node_set.h"

namespace drumlin {

/// Matches `text` against shell wildcards (`*`, `?`, `[a-z]`). `*` also matches dots and slashes.
bool matches_pattern(const std::string& text, const std::string& pattern);

/// Finds nodes by dotted name or by path. Each index is built when it is first needed.
class NameSearch {
 public:
  NameSearch(const Graph& graph, std::filesystem::path project_dir)
      : graph_(graph), project_dir_(std::move(project_dir)) {}

  /// Matches `selector` against node names, and FQN prefixes with or without the package. Excludes
  /// sources.
  NodeSet find_by_fqn(const std::string& selector);
  /// Returns the nodes defined or patched in the project files and directories that match `glob`.
  NodeSet find_by_path(const std::string& glob);

 private:
  void index_names();
  void index_paths();

  const Graph& graph_;
  std::filesystem::path project_dir_;
  NodeSet non_source_nodes_;
  std::unordered_map<std::string_view, NodeSet> by_name_part_;
  StringMap<NodeSet> by_versioned_name_;
  std::unordered_map<std::string_view, NodeSet> by_path_;
};

}  // namespace drumlin

#pragma once

#include <deque>
#include <vector>

#include "parser/parse_scope.h"
#include "project/project_files.h"

namespace drumlin {

/// A node whose code has been read and rendered, but whose properties have not been applied.
struct UnpatchedNode {
  Node node;
  NodeConfigLayers inline_config;  ///< The arguments of the `config` calls in the node's code.
  Dict literal_config;             ///< Unrendered settings that override even the root project's.
  bool failed =
      false;  ///< A failed node stays in the manifest, so that refs to it cause no further errors.
};

/// A file that holds the code of nodes of one type.
struct CodeFile {
  ResourceType type;
  ProjectFile file;
};

/// Returns the nodes of `files`, then the snapshots defined in YAML, then the project hooks.
std::deque<UnpatchedNode> read_unpatched_nodes(const ParseScope& scope,
                                               const std::vector<CodeFile>& files);

/// Renders the code of `node` without a warehouse and adds its references to it. Returns the
/// arguments of its `config` calls.
std::vector<Dict> render_for_manifest(const Project& project, Node& node);

/// Renders the hooks of `node`, which must be configured, and adds their references to it.
void render_hooks(const Project& project, Node& node);

}  // namespace drumlin

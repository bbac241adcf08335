#pragma once

#include <string>
#include <vector>

#include "common/text.h"
#include "graph/selection.h"

namespace drumlin {

/// A project that exists only in memory.
class InMemoryProject {
 public:
  InMemoryProject() {
    project.invocation.project_dir = "/nonexistent";
    project.packages.push_back({.name = "shop"});
  }

  /// `path` is the FQN without the package. `parents` may name nodes that are added later.
  Node& add_node(ResourceType type, const std::string& path,
                 const std::vector<std::string>& parents = {}) {
    Node node{.type = type, .package = "shop", .fqn = split_string("shop." + path, ".")};
    node.name = node.fqn.back();
    node.unique_id = node.name;
    node.raw_code = "select 1";
    node.original_file_path = "models/" + replace_substrings(path, ".", "/") + ".sql";
    node.depends_on_nodes = parents;
    return manifest.add_node(std::move(node));
  }

  /// Returns the space-separated names of the selected nodes, in insertion order.
  std::string select_node_names(const std::string& selection, const std::string& excluded = "",
                                const std::string& indirect = "eager") const {
    using enum ResourceType;
    const Graph graph(manifest);
    SelectionRequest request{
        .select = {selection}, .indirect_selection = indirect, .types = {Model, Test, Source}};
    if (!excluded.empty()) {
      request.exclude = {excluded};
    }
    std::vector<std::string> names;
    for (const NodeIndex index : select_nodes(project, graph, request)) {
      names.push_back(graph.get_node(index).name);
    }
    return join_strings(names, " ");
  }

  Project project;
  Manifest manifest{"shop"};
};

}  // namespace drumlin

#pragma once

#include <functional>
#include <vector>

#include "graph/graph.h"
#include "project/project.h"

namespace drumlin {

class Warehouse;

/// A project, read and parsed for one invocation. Destroying a large one is slow.
struct Workspace {
  using ProjectHandler = std::function<void(const Project&)>;

  /// `before_parsing` is called after the project settings and the profile are loaded.
  explicit Workspace(const Invocation& invocation, const ProjectHandler& before_parsing = {});
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() = default;

  Project project;
  const Manifest manifest;
  const Graph graph;
};

/// Returns the stale tables, and the upstream models that must be rebuilt first. Queries
/// `shared_warehouse` or, if that is null, a temporary read-only warehouse.
std::vector<NodeIndex> find_stale_nodes(const Workspace& workspace, Warehouse* shared_warehouse);

}  // namespace drumlin

#include "workspace/workspace.h"

#include "adapter/read_only.h"
#include "adapter/session.h"
#include "adapters/registry.h"
#include "context/builtin_macros.h"
#include "parser/parse.h"
#include "state/logic/staleness.h"

namespace drumlin {
namespace {

Manifest parse_project(Project& project, const Workspace::ProjectHandler& before_parsing) {
  if (before_parsing) {
    before_parsing(project);
  }
  return build_manifest(project);
}

}  // namespace

Workspace::Workspace(const Invocation& invocation, const ProjectHandler& before_parsing)
    : project(load_project(invocation, get_adapter_registry(), get_builtin_macro_files)),
      manifest(parse_project(project, before_parsing)),
      graph(manifest) {}

std::vector<NodeIndex> find_stale_nodes(const Workspace& workspace, Warehouse* shared_warehouse) {
  const std::unique_ptr<Warehouse> temporary_warehouse =
      shared_warehouse == nullptr ? make_read_only_warehouse(workspace.project.target) : nullptr;
  Session session(shared_warehouse == nullptr ? *temporary_warehouse : *shared_warehouse);
  std::vector<const Node*> incremental;
  for (const Node& node : workspace.manifest.get_nodes()) {
    if (node.get_materialization() == "incremental") {
      incremental.push_back(&node);
    }
  }
  std::vector<NodeIndex> found;
  for (const StaleTable& table : find_stale_tables(
           {.project = workspace.project, .manifest = workspace.manifest}, session, incremental)) {
    for (const Node* node : table.nodes_to_rebuild) {
      found.push_back(workspace.graph.get_index(*node));
    }
  }
  return found;
}

}  // namespace drumlin

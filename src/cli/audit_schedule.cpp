#include "cli/audit_schedule.h"

#include <algorithm>
#include <unordered_set>

#include "execution/retry_state.h"

namespace drumlin {

AuditedSchedule build_audited_schedule(const Job& job, std::vector<ResourceType> types,
                                       ScheduleBuilder build_schedule) {
  const Workspace& workspace = job.get_workspace();
  const Options& options = job.get_options();
  const Graph& graph = workspace.graph;
  const bool audits_all_nodes = options.get_bool("audit");
  if (options.get_invocation().command == "test" ||
      !(audits_all_nodes ||
        std::ranges::any_of(workspace.manifest.get_nodes(), has_audit_setting))) {
    return {.schedule = build_schedule(graph, job.select_node_indexes(std::move(types)))};
  }

  const bool excludes_tests = options.get_invocation().command != "build";
  if (excludes_tests) {
    types.push_back(ResourceType::Test);
  }
  const auto is_test = [&](NodeIndex index) {
    return graph.get_node(index).type == ResourceType::Test;
  };
  std::vector<NodeIndex> selected = job.select_node_indexes(types);
  std::vector<NodeIndex> audit_only_tests;  // Tests that run only as part of an audit.
  if (options.retry_state && options.retry_state->nodes) {
    std::ranges::copy_if(job.get_command_context().select_node_indexes(types, &job.get_warehouse()),
                         std::back_inserter(audit_only_tests), [&](NodeIndex index) {
                           return is_test(index) && !std::ranges::binary_search(selected, index);
                         });
    selected.append_range(audit_only_tests);
    std::ranges::sort(selected);
  } else if (excludes_tests) {
    std::ranges::copy_if(selected, std::back_inserter(audit_only_tests), is_test);
  }

  AuditedSchedule audited_schedule{.schedule = build_schedule(graph, selected)};
  audited_schedule.audits =
      plan_audits(workspace.project, graph, audited_schedule.schedule, audits_all_nodes);
  std::unordered_set<const Node*> audit_tests;
  for (const auto& [node, audit] : audited_schedule.audits) {
    audit_tests.insert_range(audit.tests);
  }
  for (const NodeIndex test : audit_only_tests) {
    if (!audit_tests.contains(&graph.get_node(test))) {
      audited_schedule.schedule.vertices[test].node = nullptr;
    }
  }
  return audited_schedule;
}

}  // namespace drumlin

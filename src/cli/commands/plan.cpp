#include <algorithm>

#include "cli/command.h"
#include "cli/compile_support.h"
#include "commands/plan/planner.h"
#include "commands/plan/refresh_prediction.h"
#include "commands/plan/report.h"
#include "reporting/event_log.h"
#include "value/json.h"

namespace drumlin {
namespace {

Flags get_plan_flags() {
  return get_selection_flags() + get_resource_type_flags() + get_full_refresh_flag() +
         get_empty_flag() + get_event_time_flags() +
         Flags{{.key = "rows",
                .help = "Also count the rows that would be inserted, updated and deleted"},
               {.key = "output",
                .kind = FlagKind::Text,
                .help = "The output format",
                .default_value = "text",
                .choices = "json,text"}};
}

/// Returns the `selected` nodes with parents before their children.
std::vector<const Node*> sort_nodes_topologically(const Graph& graph,
                                                  std::span<const NodeIndex> selected) {
  std::vector<const Node*> nodes;
  for (const NodeIndex index : graph.get_topological_order()) {
    if (std::ranges::binary_search(selected, index)) {
      nodes.push_back(&graph.get_node(index));
    }
  }
  return nodes;
}

int handle_plan_command(CommandContext& context) {
  const Options& options = context.get_options();
  using enum ResourceType;
  Job job(context, ArtifactLevel::None, WarehouseAccess::ReadOnly);
  const Graph& graph = job.get_workspace().graph;
  const std::vector types{Model, Seed, Snapshot, Test, UnitTest, Function, Exposure, SavedQuery};
  const std::vector<NodeIndex> selected =
      job.select_node_indexes(select_resource_types(options, types, types));
  const std::vector<const Node*> nodes = sort_nodes_topologically(graph, selected);
  RunPlanner planner(job.get_scope(), nodes, options.get_bool("rows"));
  RefreshPredictor refresh_predictor(nodes, options.get_bool("rows"));
  if (options.get_bool("rows")) {
    get_event_log()
        .omit_results_from_file();  // The reason for a failure may quote a key or a value.
  }
  Task task = make_read_only_task([&](NodeRun& run) {
    planner.predict_node(run);
    if (run.node.has_relation()) {
      refresh_predictor.refine_prediction(run, planner.get_prediction(run.node));
    }
  });
  task.connects_eagerly = true;
  job.run_nodes(make_topological_schedule(graph, selected), task);
  return job.finish_or_fail([&] {
    const std::vector<NodePrediction> plans = planner.take_predictions();
    print_result(options.get_string("output") == "json"
                     ? to_json(build_plan_document(job.get_scope(), plans), {.indent = 2})
                     : format_plan(job.get_scope(), plans));
  });
}

}  // namespace

extern const Command plan_command{
    .name = "plan",
    .summary = "Show what a build would do to each node and why, without writing",
    .examples =
        "drumlin plan\n"
        "drumlin plan --select orders+ --rows\n"
        "drumlin plan --full-refresh --output json",
    .get_flags = get_plan_flags,
    .handler = handle_plan_command,
    .prints_data = true,
    .prints_json_only = true,
};

}  // namespace drumlin

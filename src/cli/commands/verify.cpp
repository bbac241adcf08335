#include "commands/verify/verify.h"

#include "cli/command.h"
#include "cli/job.h"
#include "common/log.h"
#include "common/row_values.h"
#include "compiler/python_model.h"
#include "execution/node_actions.h"

namespace drumlin {
namespace {

Flags get_verify_flags() {
  return get_selection_flags() +
         Flags{
             {.key = "where",
              .kind = FlagKind::Text,
              .help = "Check only the rows that meet this SQL condition"},
             {.key = "repair",
              .help = "Save the incorrect rows under target/verify, then repair them"},
             {.key = "delete",
              .help = "With --repair, also delete rows that a rebuild lacks, and exact duplicates"},
             // Templates must render as they would in a full refresh.
             {.key = "full_refresh", .default_value = "true"}};
}

VerifyRequest make_verify_request(const Options& options) {
  const std::optional<std::string> where = options.get_string("where");
  if (where && trim_whitespace(*where).empty()) {
    throw Error("--where is empty").with_hint("omit --where to verify whole tables");
  }
  return {.where = where.value_or(""),
          .should_repair = options.get_bool("repair"),
          .should_delete = options.get_bool("delete")};
}

int handle_verify_command(CommandContext& context) {
  const Options& options = context.get_options();
  Job job(context, ArtifactLevel::None,
          options.get_bool("repair") ? WarehouseAccess::ReadWrite : WarehouseAccess::ReadOnly);
  const Graph& graph = job.get_workspace().graph;
  Verifier verifier(make_verify_request(options),
                    job.get_warehouse().get_dialect().get_lexical_rules());
  std::vector<NodeIndex> selected =
      job.select_node_indexes({ResourceType::Model, ResourceType::Snapshot});
  if (std::erase_if(selected,
                    [&](NodeIndex index) { return !is_verifiable(graph.get_node(index)); }) > 0 &&
      selected.empty()) {
    emit_event(
        {.message = "Only incremental models and snapshots are verified, and none is selected"});
  }
  const auto action = [&](NodeRun& node_run) {
    reject_python_model(node_run.node, "verify");
    run_with_redacted_errors([&] { verifier.verify_node(node_run); });
  };
  // Topological order: a table is compared after its parents have been repaired.
  job.run_nodes(make_topological_schedule(graph, selected), {.action = action,
                                                             .creates_schemas = false,
                                                             .runs_hooks = false,
                                                             .failure_skips_downstream = false});
  return job.finish_with_summary();
}

}  // namespace

extern const Command verify_command{
    .name = "verify",
    .summary = "Compare incremental tables with a rebuild, check snapshots, and repair both",
    .examples =
        "drumlin verify\n"
        "drumlin verify --select fct_orders --where \"order_date >= '2026-03-01'\"\n"
        "drumlin verify --select fct_orders --repair",
    .get_flags = get_verify_flags,
    .handler = handle_verify_command,
};

}  // namespace drumlin

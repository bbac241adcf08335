#include <algorithm>

#include "cli/command.h"
#include "cli/compile_support.h"
#include "cli/saved_relations.h"
#include "commands/diff/report.h"
#include "commands/verify/lineage_cache.h"
#include "common/row_values.h"
#include "reporting/event_log.h"
#include "value/json.h"

namespace drumlin {
namespace {

Flags get_diff_flags() {
  return get_selection_flags() + get_resource_type_flags() +
         Flags{{.key = "output",
                .kind = FlagKind::Text,
                .help = "The output format",
                .default_value = "text",
                .choices = "json,markdown,text"},
               // Templates must render as they would in a full refresh.
               {.key = "full_refresh", .default_value = "true"}};
}

std::string format_diffs(const Options& options, std::span<const RelationDiff> diffs) {
  const std::optional<std::string> output = options.get_string("output");
  return output == "json"       ? to_json(build_diff_document(diffs), {.indent = 2})
         : output == "markdown" ? format_diffs_as_markdown(diffs)
                                : format_diffs_as_text(diffs);
}

/// Otherwise a state of this same target would be reported as having no differences.
void reject_own_state(std::span<const Node* const> nodes, const SavedRelations& saved) {
  bool has_saved_node = false;
  for (const Node* node : nodes) {
    const std::optional<Relation> relation = saved.find_relation(*node);
    if (relation && relation->render_name() != node->relation.render_name()) {
      return;
    }
    has_saved_node = has_saved_node || relation;
  }
  if (has_saved_node) {
    throw Error("the saved state names the same relations as this target, so none can be compared")
        .with_hint("pass the --state of a target with another schema or database");
  }
}

int handle_diff_command(CommandContext& context) {
  const Options& options = context.get_options();
  const std::optional<std::filesystem::path> state_directory = options.get_project_path("state");
  if (!state_directory) {
    throw Error("diff requires --state")
        .with_hint("pass the directory with the manifest.json of the target to compare with");
  }
  Job job(context, ArtifactLevel::None, WarehouseAccess::ReadOnly);
  const SavedRelations saved(job, *state_directory);
  const std::vector types{ResourceType::Model, ResourceType::Seed, ResourceType::Snapshot};
  std::vector<const Node*> nodes =
      job.get_nodes(job.select_node_indexes(select_resource_types(options, types, types)));
  std::erase_if(nodes, std::mem_fn(&Node::is_ephemeral));
  std::ranges::sort(nodes, {}, &Node::unique_id);
  reject_own_state(nodes, saved);

  get_event_log().omit_results_from_file();  // The examples quote keys and values.
  std::vector<RelationDiff> diffs(nodes.size());
  LineageCache lineage_cache;
  Task task = make_read_only_task([&](NodeRun& run) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(nodes, &run.node) - nodes.begin());
    run_with_redacted_errors([&] {
      diffs.at(index) = compare_with_state(run, saved.find_relation(run.node), lineage_cache);
    });
  });
  task.connects_eagerly = true;
  job.run_nodes(make_unordered_schedule(nodes), task);
  const int exit_code = job.finish_or_fail([&] { print_result(format_diffs(options, diffs)); });
  return exit_code == exit_success && std::ranges::any_of(diffs, &RelationDiff::is_different)
             ? exit_node_failed
             : exit_code;
}

}  // namespace

extern const Command diff_command{
    .name = "diff",
    .summary = "Compare this target's tables with those of a saved state",
    .examples =
        "drumlin diff --state prod-artifacts\n"
        "drumlin diff --state prod-artifacts --select state:modified+ --output markdown",
    .get_flags = get_diff_flags,
    .handler = handle_diff_command,
    .prints_data = true,
    .prints_json_only = true,
};

}  // namespace drumlin

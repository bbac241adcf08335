#include "cli/command.h"
#include "cli/saved_relations.h"
#include "materialization/materialize.h"

namespace drumlin {
namespace {

Flags get_clone_flags() {
  return get_selection_flags() + get_resource_type_flags() +
         Flags{{.key = "full_refresh",
                .help = "Replace relations that exist",
                .aliases = "-f",
                .source = FlagSource::EnvironmentVariable}};
}

int handle_clone_command(CommandContext& context) {
  const Options& options = context.get_options();
  Job job(context);
  const SavedRelations saved(job, job.get_state_directory());
  const std::vector types{ResourceType::Model, ResourceType::Seed, ResourceType::Snapshot};
  std::vector<const Node*> nodes =
      job.get_nodes(job.select_node_indexes(select_resource_types(options, types, types)));
  std::erase_if(nodes, std::mem_fn(&Node::is_ephemeral));
  const auto clone = [&](NodeRun& run) {
    if (const std::optional<Relation> source = saved.find_relation(run.node)) {
      clone_relation(run, *source);
    } else {
      run.outcome.message = "No-op";
      run.outcome.notes.emplace_back("the node is not in the saved state");
    }
  };
  job.run_nodes(make_unordered_schedule(nodes), {.action = clone, .runs_hooks = false});
  return job.finish_with_summary();
}

}  // namespace

extern const Command clone_command{
    .name = "clone",
    .summary = "Copy a saved state's relations into this target",
    .examples =
        "drumlin clone --state prod-artifacts\n"
        "drumlin clone --state prod-artifacts --select orders --full-refresh",
    .get_flags = get_clone_flags,
    .handler = handle_clone_command,
};

}  // namespace drumlin

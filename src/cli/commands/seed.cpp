#include "cli/command.h"
#include "cli/job.h"

namespace drumlin {
namespace {

Flags get_seed_flags() {
  return get_selection_flags() + get_full_refresh_flag() + get_reuse_flag() + get_empty_flag() +
         get_show_seeds_flag();
}

int handle_seed_command(CommandContext& context) {
  return build_selected_nodes(context, {ResourceType::Seed}, make_topological_schedule);
}

}  // namespace

extern const Command seed_command{
    .name = "seed",
    .summary = "Load the project's CSV files into tables",
    .examples =
        "drumlin seed\n"
        "drumlin seed --select countries --show",
    .get_flags = get_seed_flags,
    .handler = handle_seed_command,
};

}  // namespace drumlin

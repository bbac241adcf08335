#include "cli/command.h"
#include "cli/job.h"

namespace drumlin {
namespace {

Flags get_build_flags() {
  const Flags audit = {
      {.key = "audit", .help = "Publish each table only if its tests pass on the new rows"}};
  return get_selection_flags() + get_resource_type_flags() + get_full_refresh_flag() +
         get_reuse_flag() + get_empty_flag() + get_event_time_flags() + get_store_failures_flag() +
         get_show_seeds_flag() + audit;
}

int handle_build_command(CommandContext& context) {
  using enum ResourceType;
  const std::vector types{Model, Seed, Snapshot, Test, UnitTest, Function, Exposure, SavedQuery};
  return build_selected_nodes(context, select_resource_types(context.get_options(), types, types),
                              make_build_schedule);
}

}  // namespace

extern const Command build_command{
    .name = "build",
    .summary = "Build and test seeds, models and snapshots in order",
    .examples =
        "drumlin build\n"
        "drumlin build --select orders+ --full-refresh\n"
        "drumlin build --audit\n"
        "drumlin build --select state:modified+ --defer --state prod-artifacts",
    .get_flags = get_build_flags,
    .handler = handle_build_command,
};

}  // namespace drumlin

#include "cli/command.h"
#include "cli/job.h"

namespace drumlin {
namespace {

Flags get_run_flags() {
  return get_selection_flags() + get_full_refresh_flag() + get_reuse_flag() + get_empty_flag() +
         get_event_time_flags();
}

int handle_run_command(CommandContext& context) {
  return build_selected_nodes(context, {ResourceType::Model}, make_topological_schedule);
}

}  // namespace

extern const Command run_command{
    .name = "run",
    .summary = "Build models",
    .examples =
        "drumlin run\n"
        "drumlin run --select +orders --exclude tag:slow\n"
        "drumlin run -s events --event-time-start 2026-03-01 --event-time-end 2026-03-08",
    .get_flags = get_run_flags,
    .handler = handle_run_command,
};

}  // namespace drumlin

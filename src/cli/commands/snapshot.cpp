#include "cli/command.h"
#include "cli/job.h"

namespace drumlin {
namespace {

Flags get_snapshot_flags() { return get_selection_flags() + get_reuse_flag() + get_empty_flag(); }

int handle_snapshot_command(CommandContext& context) {
  return build_selected_nodes(context, {ResourceType::Snapshot}, make_topological_schedule);
}

}  // namespace

extern const Command snapshot_command{
    .name = "snapshot",
    .summary = "Record what has changed in each snapshot's query",
    .examples =
        "drumlin snapshot\n"
        "drumlin snapshot --select snap_customers",
    .get_flags = get_snapshot_flags,
    .handler = handle_snapshot_command,
};

}  // namespace drumlin

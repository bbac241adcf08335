#include "cli/command.h"
#include "cli/job.h"

namespace drumlin {
namespace {

Flags get_test_flags() {
  return get_selection_flags() + get_resource_type_flags() + get_reuse_flag() +
         get_store_failures_flag();
}

int handle_test_command(CommandContext& context) {
  const std::vector types{ResourceType::Test, ResourceType::UnitTest};
  return build_selected_nodes(context, select_resource_types(context.get_options(), types, types),
                              make_topological_schedule);
}

}  // namespace

extern const Command test_command{
    .name = "test",
    .summary = "Run data tests and unit tests",
    .examples =
        "drumlin test\n"
        "drumlin test --select orders --store-failures\n"
        "drumlin test --select test_type:unit",
    .get_flags = get_test_flags,
    .handler = handle_test_command,
};

}  // namespace drumlin

#include "cli/command.h"

namespace drumlin {
namespace {

int handle_parse_command(CommandContext& context) {
  context.load_workspace();
  context.write_manifest();
  return exit_success;
}

}  // namespace

extern const Command parse_command{
    .name = "parse",
    .summary = "Check the project and write manifest.json, without connecting",
    .examples =
        "drumlin parse\n"
        "drumlin parse --target prod --target-path prod-artifacts",
    .handler = handle_parse_command,
};

}  // namespace drumlin

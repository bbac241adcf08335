#include <fmt/format.h>

#include "adapters/registry.h"
#include "artifacts/node_result.h"
#include "cli/command.h"
#include "project/profile.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

Flags get_debug_flags() {
  return {
      {.key = "connection", .help = "Check only the profile and its connection"},
      {.key = "config_dir", .help = "Print the directory that contains profiles.yml, and exit"}};
}

void print_debug_line(std::string line) {
  report_event(Level::Info, "DebugCmdOut", std::move(line));
}

struct DebugCheck {
  std::string_view subject;
  std::string_view success_message;  ///< If empty, only a failure is shown.
  std::string_view step_name;
};

/// Runs `body` and reports the result of `check`. Returns whether it passed.
bool run_check(const DebugCheck& check, const std::function<void()>& body) {
  try {
    body();
    if (!check.success_message.empty()) {
      print_debug_line(
          fmt::format("  {} [{}]", check.subject,
                      apply_colour(std::string(check.success_message), Colour::Green)));
    }
    return true;
  } catch (const Error& error) {
    report_event(
        Level::Error, "DebugCmdResult",
        fmt::format("  {} [{}]\n{} failed for the following reason:\n{}", check.subject,
                    apply_colour("ERROR", Colour::Red), check.step_name, describe_failure(error)));
    return false;
  }
}

bool check_connection(const Target& target) {
  print_debug_line("Connection:");
  for (const auto& [key, value] : target.visible) {
    print_debug_line(fmt::format("  {}: {}", key.to_str(), value.to_str()));
  }
  return run_check({"Connection test:", "OK connection ok", "Connecting"}, [&] {
    const std::unique_ptr<Warehouse> warehouse = make_warehouse(target);
    Session(*warehouse).execute_sql("select 1 as id");
  });
}

int handle_debug_command(CommandContext& context) {
  const Options& options = context.get_options();
  const Invocation& invocation = options.get_invocation();
  const std::filesystem::path profiles = find_profiles_file(invocation);
  if (options.get_bool("config_dir")) {
    print_result(profiles.parent_path().string(), "OpenCommand");
    return exit_success;
  }
  print_debug_line("Using profiles.yml file at " + profiles.string());
  print_debug_line("Using dbt_project.yml file at " +
                   (options.get_project_directory() / "dbt_project.yml").string());
  const bool only_connection = options.get_bool("connection");
  print_debug_line(only_connection ? "Skipping steps before connection verification"
                                   : "Configuration:");
  const std::string_view success_message = only_connection ? "" : "OK found and valid";
  Package root;
  Target target;
  // With --profile, a connection can be checked outside any project.
  const bool has_project = (only_connection && invocation.profile) ||
                           run_check({"dbt_project.yml file", success_message, "Project loading"},
                                     [&] { root = load_root_package(invocation); });
  const bool connection_fails =
      (has_project || invocation.profile) &&
      !(run_check({"profiles.yml file", success_message, "Profile loading"},
                  [&] { target = load_target(invocation, root, get_adapter_registry()); }) &&
        check_connection(target));
  const int failure_count = (has_project ? 0 : 1) + (connection_fails ? 1 : 0);
  const bool passed = failure_count == 0;
  report_event(Level::Info, "DebugCmdResult",
               passed
                   ? apply_colour("All checks passed!", Colour::Green)
                   : apply_colour(format_count(failure_count, "check") + " failed", Colour::Red));
  return passed ? exit_success : exit_node_failed;
}

}  // namespace

extern const Command debug_command{
    .name = "debug",
    .summary = "Check dbt_project.yml, the profile and the connection",
    .examples =
        "drumlin debug\n"
        "drumlin debug --target prod --connection",
    .get_flags = get_debug_flags,
    .handler = handle_debug_command,
};

}  // namespace drumlin

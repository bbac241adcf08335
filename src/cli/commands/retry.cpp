#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/command.h"
#include "cli/output_settings.h"
#include "common/log.h"
#include "execution/retry_state.h"

namespace drumlin {
namespace {

/// These flags configure the current process, so they are not inherited from the previous command.
constexpr std::array<std::string_view, 5> non_inherited_keys{
    "project_dir", "profiles_dir", "target_path", "log_path", "warn_error"};

/// Returns the previous command's flags, overridden by those on the current command line.
Dict merge_retry_flags(const RetryState& retry_state, const Options& options) {
  Dict flags;
  for (const auto& [key, value] : retry_state.arguments) {
    if (!std::ranges::contains(non_inherited_keys, key.to_str())) {
      flags.set_value(key, value);
    }
  }
  for (const auto& [key, value] : options.get_command_line_values()) {
    if (key.to_str() != "state") {  // it names the results to retry, not the state to compare with
      flags.set_value(key, value);
    }
  }
  return flags;
}

/// Rejects flags and node IDs that were recorded with a masked secret, as their values are lost.
void reject_masked_values(const RetryState& retry_state, const Dict& flags) {
  constexpr std::string_view mask = "*****";
  for (const auto& [key, value] : flags) {
    if (value.to_repr().contains(mask) && key.to_str() != "invocation_command") {
      const std::string name = Flag{.key = key.as_string()}.get_long_name();
      throw Error(
          fmt::format("the last command's {} contained a secret, which was not recorded", name))
          .with_hint(fmt::format("pass {} again after `retry`, or repeat that command", name));
    }
  }
  for (const auto& [id, node] : retry_state.nodes.value_or(PendingNodes{})) {
    if (id.contains(mask)) {
      throw Error(fmt::format("cannot identify node {}: its name contains a masked secret", id));
    }
  }
}

int handle_retry_command(CommandContext& context) {
  const Options& options = context.get_options();
  if (options.get_target_directory().empty()) {
    load_root_package(
        options.get_invocation());  // throws the error that explains the missing project
  }
  const auto retry_state = std::make_shared<const RetryState>(
      read_retry_state(options.get_project_path("state").value_or(options.get_target_directory()),
                       options.get_bool("warn_error")));
  const std::string which = retry_state->arguments.get_value("which").to_str();
  const Command* command = find_command(which);
  if (command == nullptr || command->handler == handle_retry_command) {
    throw Error(fmt::format("cannot retry a command named '{}'", which));
  }
  if (retry_state->nodes && retry_state->nodes->empty() && !retry_state->has_pending_hooks) {
    emit_warning("NothingToDo",
                 fmt::format("Nothing to do: the last `{}` left no work", command->name));
    return exit_success;
  }
  Dict flags = merge_retry_flags(*retry_state, options);
  reject_masked_values(*retry_state, flags);
  Options resumed = resolve_options(
      *command, std::move(flags),
      {.id = options.get_invocation().id, .started_at = options.get_invocation().started_at});
  resumed.retry_state = retry_state;
  apply_warning_flags(resumed);
  context.set_options(std::move(resumed));
  return command->handler(context);
}

}  // namespace

extern const Command retry_command{
    .name = "retry",
    .summary = "Resume the last command's failed, skipped or interrupted work",
    .examples =
        "drumlin retry\n"
        "drumlin retry --state last-night --threads 2",
    .get_flags = get_full_refresh_flag,
    .handler = handle_retry_command,
};

}  // namespace drumlin

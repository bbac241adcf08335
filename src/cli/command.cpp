#include "cli/command.h"

#include <array>

namespace drumlin {

extern const Command build_command, run_command, test_command, seed_command, snapshot_command,
    load_command, retry_command, compile_command, show_command, list_command, parse_command,
    source_freshness_command, run_operation_command, clone_command, docs_generate_command,
    docs_serve_command, deps_command, debug_command, clean_command, init_command,
    completion_command, backup_command, restore_command, history_command, plan_command,
    verify_command, diff_command, check_command, lineage_command;

std::span<const Command* const> get_all_commands() {
  static constexpr std::array commands{
      &build_command,         &run_command,    &test_command,          &seed_command,
      &snapshot_command,      &load_command,   &retry_command,         &check_command,
      &lineage_command,       &plan_command,   &verify_command,        &diff_command,
      &history_command,       &backup_command, &restore_command,       &compile_command,
      &show_command,          &list_command,   &parse_command,         &source_freshness_command,
      &run_operation_command, &clone_command,  &docs_generate_command, &docs_serve_command,
      &deps_command,          &debug_command,  &clean_command,         &init_command,
      &completion_command};
  return commands;
}

namespace {

std::string_view get_dbt_command_name(const Command& command) {
  return command.which.empty() ? command.name.substr(command.name.rfind(' ') + 1) : command.which;
}

}  // namespace

const Command* find_command(std::string_view name) {
  for (const Command* command : get_all_commands()) {
    if (!name.empty() && (name == command->name || name == command->alias ||
                          name == get_dbt_command_name(*command))) {
      return command;
    }
  }
  return nullptr;
}

Flags get_command_flags(const Command& command) {
  return command.get_flags != nullptr ? command.get_flags() : Flags{};
}

Options resolve_options(const Command& command, Dict command_line_values,
                        const InvocationStart& start) {
  return {get_dbt_command_name(command), get_command_flags(command) + get_global_flags(),
          std::move(command_line_values), start};
}

}  // namespace drumlin

#pragma once

#include <span>
#include <string_view>

#include "cli/command_context.h"
#include "cli/flag.h"

namespace drumlin {

/// dbt's exit codes.
inline constexpr int exit_success = 0;
inline constexpr int exit_node_failed = 1;
inline constexpr int exit_not_completed = 2;

/// A subcommand. Each is defined in a file under commands/ and listed in command.cpp.
struct Command {
  std::string_view name;   ///< The name on the command line: `build`, `source freshness`.
  std::string_view alias;  ///< An optional alternative name.
  std::string_view
      which;  ///< The name in templates and artifacts. Defaults to the last word of `name`.
  std::string_view summary;
  std::string_view examples;       ///< One example per line.
  Flags (*get_flags)() = nullptr;  ///< Returns the command-specific flags.
  /// Runs the command and returns the exit code. An uncaught Error is reported, with exit code 2.
  int (*handler)(CommandContext& context) = nullptr;
  /// If true, standard output contains only the command's result and warnings, as for `ls`.
  bool prints_data = false;
  /// If false, the command writes no log file, even when it is run inside a project.
  bool uses_project = true;
  /// If true, `--output json` also suppresses warnings on standard output; the log file has them.
  bool prints_json_only = false;
};

std::span<const Command* const> get_all_commands();

/// Returns the command whose name, alias or `which` equals `name`, or null.
const Command* find_command(std::string_view name);

Flags get_command_flags(const Command& command);

/// Resolves the values of the flags of `command`, including the global flags.
Options resolve_options(const Command& command, Dict command_line_values,
                        const InvocationStart& start);

}  // namespace drumlin

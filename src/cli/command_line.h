#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace drumlin {

/// The parsed command-line arguments.
struct CommandLine {
  const Command* command = nullptr;  ///< Null if the arguments name no command.
  /// Each flag's string or list of strings by key, and the whole line as `invocation_command`.
  Dict flag_values;
  bool is_help_requested = false;
  bool is_version_requested = false;
};

bool is_value_flag(const Flag& flag);

/// Returns all command-line names of `flag`. A `!` prefix marks a name that negates it.
std::vector<std::string> get_flag_names(const Flag& flag);

/// Throws an Error for an unknown command or flag.
CommandLine parse_command_line(std::vector<std::string> arguments);

}  // namespace drumlin

#pragma once

#include <string>

#include "cli/command.h"

namespace drumlin {

std::string format_general_help();
std::string format_command_help(const Command& command);

/// dbt's version comes first, because orchestrators read the first version in the output as dbt's.
std::string format_version_text();

}  // namespace drumlin

#pragma once

#include <string>
#include <string_view>
#include <vector>

// Unless SNOWFLAKE_DISABLE_PLATFORM_DETECTION and SF_DISABLE_MINICORE are set, Snowflake's driver
// probes cloud metadata addresses and loads a telemetry library. It is written in Go, and so sees
// only the initial environment of the process.
namespace drumlin {

/// Re-executes the program with `arguments` if either variable is unset. Call it before any output.
/// Returns if both are set, or if `execve` fails.
void restart_with_driver_environment(const std::vector<std::string>& arguments);

/// Whether `name` is one of the two variables. Setting one in a running process would make it
/// appear that the process began with it.
bool is_driver_variable(std::string_view name);

/// Throws unless both variables were set when the process started.
void require_driver_environment();

}  // namespace drumlin

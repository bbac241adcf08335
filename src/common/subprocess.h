#pragma once

#include <sys/types.h>

#include <expected>
#include <map>
#include <string>
#include <system_error>
#include <vector>

namespace drumlin {

struct SpawnOptions {
  /// Maps descriptors of the child to those of this process. The others up to 2 are inherited.
  std::map<int, int> descriptors;
  std::vector<std::string> excluded_variables;  ///< Removed from the child's environment.
  /// Makes the child the leader of a new session, which the terminal's signals do not reach.
  bool starts_session = false;
};

/// Starts the program `arguments[0]`, which is searched on the PATH, without a shell.
std::expected<pid_t, std::error_code> spawn_process(std::vector<std::string> arguments,
                                                    const SpawnOptions& options);

/// Waits until `child` has ended, and returns its status as waitpid(2) reports it.
int wait_for_process(pid_t child);

}  // namespace drumlin

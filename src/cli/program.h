#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "reporting/event_log.h"

namespace drumlin {

/// Makes a closed pipe or a file size limit fail the write instead of ending the process, and
/// reports resource exhaustion that no handler can catch. Call it once per process.
void install_process_handlers();

/// Owns all state of one command line. A process may run several in turn.
class Program {
 public:
  /// Runs the command that `arguments` (without the program name) specify, and flushes its output.
  /// Returns the exit code. Call it once.
  int run_command_line(const std::vector<std::string>& arguments);

 private:
  int dispatch_command(const std::vector<std::string>& arguments);

  EventLog event_log_;
  std::optional<CommandContext> context_;
};

}  // namespace drumlin

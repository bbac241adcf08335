#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

namespace drumlin {

/// Each "did you mean" suggestion searches all names in the project, so their number is limited.
inline constexpr int max_suggestion_count = 50;

/// Collects parse errors and warnings from all threads, so that they are reported together and in a
/// deterministic order.
class DiagnosticCollector {
 public:
  void add_error(Error error);
  /// Adds a warning with dbt's `event` name, which `--warn-error` can promote to an error.
  void add_warning(std::string_view event, Location location, std::string message);
  /// Adds a warning that dbt does not emit, and which therefore never fails a command.
  void add_advisory(Location location, std::string message);

  /// Runs `action` and returns whether it succeeded. An Error is collected, with `location` as its
  /// location if it has no file.
  bool capture_errors(const Location& location, const std::function<void()>& action);

  bool has_errors();
  /// Emits the warnings, then throws one Error that aggregates the errors, if there are any.
  void report_diagnostics();

 private:
  struct Warning {
    std::string_view event;
    Location location;
    std::string message;
  };

  std::mutex mutex_;
  std::vector<Error> errors_;
  std::vector<Warning> warnings_;
};

}  // namespace drumlin

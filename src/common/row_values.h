#pragma once

#include <functional>
#include <string>
#include <string_view>

// The console may show values from users' tables, but the log file, which is often collected and
// retained elsewhere, may not. All functions are thread-safe.
namespace drumlin {

/// Registers each line of `text` with the active Logger, as containing row values.
void register_row_values(std::string_view text);

/// Calls `action`. If that throws an Error whose message may quote a row value, registers the
/// message before rethrowing.
void run_with_redacted_errors(const std::function<void()>& action);

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace drumlin {

enum class Level : std::uint8_t { Debug, Info, Warn, Error };

/// A log event. `name` is the event's name in dbt's JSON log.
struct Event {
  Level level = Level::Info;
  std::string_view name = "Note";
  std::string message;
  std::string data;  ///< A JSON object, or empty.
};

/// Sends an event to the active Logger, with secrets masked.
void emit_event(Event event);

/// How a warning is handled under `--warn-error` and `warn_error_options`.
enum class WarningAction : std::uint8_t { Show, Silence, Fail };
WarningAction get_warning_action(std::string_view event_name);

/// Emits a warning, or throws it as an Error if the policy for `event_name` is `Fail`.
void emit_warning(std::string_view event_name, std::string message);
/// Like `emit_warning`, but shows only the command's first warning named `event_name`.
void emit_first_warning(std::string_view event_name, std::string message);

/// Registers text that must never reach output or artifacts. Thread-safe.
void add_secret(std::string secret);
std::string mask_secrets(std::string text);

}  // namespace drumlin

#include "common/log.h"

#include "common/deterministic_render.h"
#include "common/error.h"
#include "common/json_string.h"
#include "common/logger.h"
#include "common/text.h"
#include "common/warning_capture.h"

namespace drumlin {
namespace {

/// Returns `text` as it appears inside a JSON string.
std::string escape_json_text(std::string_view text) {
  std::string quoted;
  append_json_string(quoted, text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

void emit_event(Event event) {
  Logger* logger = Logger::find_active_logger();
  if (logger != nullptr && ScopedDeterministicRender::get_current_scope() == nullptr) {
    event.message = mask_secrets(std::move(event.message));
    event.data = mask_secrets(std::move(event.data));
    logger->write_event(event);
  }
}

WarningAction get_warning_action(std::string_view event_name) {
  const Logger* logger = Logger::find_active_logger();
  return logger != nullptr ? logger->get_warning_action(event_name) : WarningAction::Show;
}

void emit_warning(std::string_view event_name, std::string message) {
  if (ScopedDeterministicRender::get_current_scope() == nullptr) {
    ScopedWarningCapture::capture_warning(event_name, mask_secrets(message));
  }
  const WarningAction action = get_warning_action(event_name);
  if (action == WarningAction::Fail && ScopedDeterministicRender::get_current_scope() == nullptr) {
    throw Error(std::move(message)).with_kind(ErrorKind::Compilation);
  }
  if (action == WarningAction::Show) {
    emit_event({.level = Level::Warn, .name = event_name, .message = std::move(message)});
  }
}

void emit_first_warning(std::string_view event_name, std::string message) {
  Logger* logger = Logger::find_active_logger();
  if (logger != nullptr && (logger->get_warning_action(event_name) == WarningAction::Fail ||
                            logger->register_warning(event_name))) {
    emit_warning(event_name, std::move(message));
  }
}

void add_secret(std::string secret) {
  Logger* logger = Logger::find_active_logger();
  if (logger != nullptr && !trim_whitespace(secret).empty()) {
    logger->get_secrets().add_text(escape_json_text(secret));
    logger->get_secrets().add_text(std::move(secret));
  }
}

std::string mask_secrets(std::string text) {
  if (Logger* logger = Logger::find_active_logger()) {
    return logger->get_secrets().redact_text(std::move(text));
  }
  return text;
}

}  // namespace drumlin

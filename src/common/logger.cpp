#include "common/logger.h"

#include <utility>

#include "common/text.h"

namespace drumlin {
namespace {

Logger* active_logger = nullptr;

}  // namespace

void Redactor::add_text(std::string text) {
  const std::unique_lock lock(mutex_);
  texts_.insert(std::move(text));
}

bool Redactor::is_empty() const {
  const std::shared_lock lock(mutex_);
  return texts_.empty();
}

std::string Redactor::redact_text(std::string text) const {
  const std::shared_lock lock(mutex_);
  for (const std::string& redacted : texts_) {
    if (text.contains(redacted)) {
      text = replace_substrings(text, redacted, replacement_);
    }
  }
  return text;
}

Logger::Logger() : previous_logger_(std::exchange(active_logger, this)) {}

Logger::~Logger() { active_logger = previous_logger_; }

Logger* Logger::find_active_logger() { return active_logger; }

bool Logger::register_warning(std::string_view event_name) {
  const std::scoped_lock lock(warnings_mutex_);
  return !warning_names_.contains(event_name) && warning_names_.emplace(event_name).second;
}

}  // namespace drumlin

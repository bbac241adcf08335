#include "parser/diagnostic_collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/log.h"

namespace drumlin {
namespace {

template <class Diagnostic>
void sort_and_remove_duplicates(std::vector<Diagnostic>& diagnostics) {
  const auto key = [](const Diagnostic& diagnostic) {
    return std::tie(diagnostic.location.file, diagnostic.location.line, diagnostic.message);
  };
  std::ranges::sort(diagnostics, {}, key);
  const auto duplicates = std::ranges::unique(diagnostics, {}, key);
  diagnostics.erase(duplicates.begin(), duplicates.end());
}

}  // namespace

void DiagnosticCollector::add_error(Error error) {
  for (Error& other : std::exchange(error.additional_errors, {})) {
    add_error(std::move(other));
  }
  error.kind = error.kind.value_or(ErrorKind::Parsing);
  const std::scoped_lock lock(mutex_);
  errors_.push_back(std::move(error));
}

void DiagnosticCollector::add_warning(std::string_view event, Location location,
                                      std::string message) {
  const std::scoped_lock lock(mutex_);
  warnings_.push_back({event, std::move(location), std::move(message)});
}

void DiagnosticCollector::add_advisory(Location location, std::string message) {
  add_warning("", std::move(location), std::move(message));
}

bool DiagnosticCollector::capture_errors(const Location& location,
                                         const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (Error& error) {
    if (error.location.file.empty()) {
      error.location = location;
    }
    add_error(std::move(error));
    return false;
  }
}

bool DiagnosticCollector::has_errors() {
  const std::scoped_lock lock(mutex_);
  return !errors_.empty();
}

void DiagnosticCollector::report_diagnostics() {
  sort_and_remove_duplicates(warnings_);
  for (const Warning& warning : warnings_) {
    std::string text = fmt::format("{} ({})", warning.message, warning.location.to_string());
    if (warning.event.empty()) {
      emit_event({.level = Level::Warn, .message = std::move(text)});
    } else {
      capture_errors({}, [&] { drumlin::emit_warning(warning.event, text); });
    }
  }
  sort_and_remove_duplicates(errors_);
  throw_collected_errors(std::move(errors_));
}

}  // namespace drumlin

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace drumlin {

/// The arguments of one call of `emit_warning`.
struct CapturedWarning {
  std::string event_name;
  std::string message;  ///< With secrets masked.
};

/// Copies the warnings that this thread emits while it is the innermost capture, including silenced
/// ones.
class ScopedWarningCapture {
 public:
  ScopedWarningCapture() : outer_(std::exchange(innermost, this)) {}
  ScopedWarningCapture(const ScopedWarningCapture&) = delete;
  ScopedWarningCapture& operator=(const ScopedWarningCapture&) = delete;
  ~ScopedWarningCapture() { innermost = outer_; }

  const std::vector<CapturedWarning>& get_warnings() const { return warnings_; }

  static void capture_warning(std::string_view event_name, std::string message) {
    if (innermost != nullptr) {
      innermost->warnings_.push_back({std::string(event_name), std::move(message)});
    }
  }

 private:
  static inline thread_local ScopedWarningCapture* innermost = nullptr;

  ScopedWarningCapture* outer_;
  std::vector<CapturedWarning> warnings_;
};

}  // namespace drumlin

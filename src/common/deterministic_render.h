#pragma once

#include "common/time.h"

namespace drumlin {

/// While in scope, fixes the current time and suppresses events and warnings on this thread, so
/// that a template can be rendered again only to inspect its output.
class ScopedDeterministicRender {
 public:
  explicit ScopedDeterministicRender(Instant fixed_time)
      : fixed_time_(fixed_time), outer_(innermost) {
    innermost = this;
  }
  ScopedDeterministicRender(const ScopedDeterministicRender&) = delete;
  ScopedDeterministicRender& operator=(const ScopedDeterministicRender&) = delete;
  ~ScopedDeterministicRender() { innermost = outer_; }

  /// Returns the innermost scope of the calling thread, or null.
  static const ScopedDeterministicRender* get_current_scope() { return innermost; }
  Instant get_fixed_time() const { return fixed_time_; }

 private:
  static inline thread_local const ScopedDeterministicRender* innermost = nullptr;

  Instant fixed_time_;
  const ScopedDeterministicRender* outer_;
};

}  // namespace drumlin

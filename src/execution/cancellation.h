#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "adapter/session.h"
#include "common/interrupt.h"

namespace drumlin {

/// Makes SIGINT and SIGTERM exit the process immediately with code 2, until
/// `install_interrupt_handlers` is called. The default action is not enough: it does not apply to
/// PID 1 of a container.
void exit_on_interrupt();

/// Makes SIGINT and SIGTERM request a graceful stop. The process exits with code 2 if it has not
/// stopped within a timeout, and a second signal ends it immediately.
void install_interrupt_handlers();

/// Writes `message` to standard error and exits with code 2, without unwinding. Async-signal-safe.
[[noreturn]] void exit_immediately(std::string_view message);

/// For its lifetime, cancels the statements of `sessions` on an interrupt or after
/// `request_cancellation`.
class Cancellation {
 public:
  explicit Cancellation(std::vector<Session*> sessions);
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;
  ~Cancellation();

  void request_cancellation();
  bool is_requested() const { return is_requested_ || is_interrupted(); }

 private:
  void run_watcher();

  std::vector<Session*> sessions_;
  std::atomic<bool> is_requested_ = false;
  bool is_stopped_ = false;
  std::mutex mutex_;
  std::condition_variable condition_;
  std::thread watcher_;
};

}  // namespace drumlin

#include "execution/cancellation.h"

#include <unistd.h>

#include <chrono>
#include <csignal>

#include "reporting/console.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

constexpr std::chrono::milliseconds poll_interval{50};

/// Bounds a wait that cannot be cancelled, such as one on a suspended server. Exiting is as safe as
/// a kill: open transactions roll back, and the journal lets `retry` resume.
constexpr unsigned shutdown_timeout_seconds = 5;

void set_signal_handler(int signal_number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  // A driver written in Go has threads whose stacks are too small for a signal handler.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND | SA_ONSTACK);
  sigaction(signal_number, &action, nullptr);
}

void set_interrupt_handler(void (*handler)(int)) {
  set_signal_handler(SIGINT, handler);
  set_signal_handler(SIGTERM, handler);
}

}  // namespace

void exit_immediately(std::string_view message) {
  erase_footer();
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(2);
}

void exit_on_interrupt() {
  set_interrupt_handler([](int) { exit_immediately("Exited because of keyboard interrupt\n"); });
}

void install_interrupt_handlers() {
  set_signal_handler(SIGALRM, [](int) {
    exit_immediately(
        "Exited because of keyboard interrupt: cancellation timed out, so results may not have "
        "been written. `drumlin retry` resumes an interrupted build.\n");
  });
  set_interrupt_handler([](int) {
    if (!is_interrupted()) {
      set_interrupt_flag();
      alarm(shutdown_timeout_seconds);
    }
    erase_footer();  // Erase it now, because a second signal terminates the process.
  });
}

Cancellation::Cancellation(std::vector<Session*> sessions)
    : sessions_(std::move(sessions)), watcher_([this] { run_watcher(); }) {}

Cancellation::~Cancellation() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  condition_.notify_one();
  watcher_.join();
}

void Cancellation::request_cancellation() {
  is_requested_ = true;
  condition_.notify_one();
}

// Cancellation is repeated, because a warehouse ignores a request that arrives just before the
// statement.
void Cancellation::run_watcher() {
  std::unique_lock lock(mutex_);
  while (!is_stopped_) {
    if (is_requested()) {
      get_event_log().flush_outputs();  // A cancel request can block until the process exits.
      for (Session* session : sessions_) {
        session->cancel_statements();
      }
    }
    if (condition_.wait_for(lock, poll_interval) == std::cv_status::timeout) {
      get_event_log().flush_outputs();  // so that the log shows a slow statement while it runs
    }
  }
}

}  // namespace drumlin

#include "reporting/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/interrupt.h"
#include "common/text.h"
#include "reporting/event_log.h"
#include "reporting/terminal_text.h"

// The cursor stays on an empty line above the footer. One escape code therefore erases the footer,
// even after a window resize, and typed input is echoed on that empty line.
namespace drumlin {
namespace {

constexpr std::chrono::milliseconds frame_interval{100};
constexpr std::string_view erase_below = "\r\033[J";
constexpr std::string_view wrapping_off = "\033[?7l";
constexpr std::string_view wrapping_on = "\033[?7h";

/// Process-wide, because signal handlers read it.
std::atomic<bool> footer_is_drawn = false;

/// A background job shares the screen with the shell's prompt.
bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDOUT_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

/// Installs one-shot handlers that erase the footer before the default action of SIGTSTP, SIGQUIT
/// or SIGHUP.
void install_footer_signal_handlers() {
  struct sigaction action{};
  action.sa_handler = [](int signal_number) {
    erase_footer();
    std::raise(signal_number);
  };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND | SA_NODEFER | SA_ONSTACK);
  for (const int signal_number : {SIGTSTP, SIGQUIT, SIGHUP}) {
    struct sigaction current{};
    if (sigaction(signal_number, nullptr, &current) == 0 && current.sa_handler == SIG_DFL) {
      sigaction(signal_number, &action, nullptr);
    }
  }
}

}  // namespace

bool supports_ansi_escapes() {
  const char* type = std::getenv("TERM");
  return isatty(STDOUT_FILENO) == 1 && (type == nullptr || std::string_view(type) != "dumb");
}

WindowSize get_window_size() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
    return {};
  }
  return {.columns = size.ws_col, .rows = size.ws_row};
}

Console::Console() : is_terminal_(isatty(STDOUT_FILENO) == 1) {}

void Console::record_error() {
  int no_error = 0;
  error_number_.compare_exchange_strong(no_error, errno);
}

/// Lines do not interleave, because stdio locks the stream for each call.
void Console::write_buffered_text(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    record_error();
  }
}

/// Replaces the footer with `lines` and a new footer, in one write so that nothing flickers.
void Console::redraw_screen(std::string_view lines) {
  const bool should_draw = !footer_codes_.empty() && !is_interrupted() && !is_in_background();
  std::string text(footer_is_drawn.exchange(should_draw) ? erase_below : "");
  text.append(lines).append(should_draw ? footer_codes_ : "");
  flush_output();
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(STDOUT_FILENO, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      record_error();
      return;
    }
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void Console::set_footer(const std::vector<std::string>& lines) {
  const std::scoped_lock lock(screen_mutex_);
  footer_codes_ = lines.empty() ? ""
                                : fmt::format("{}\n{}{}\r\033[{}A", wrapping_off,
                                              render_terminal_text(join_strings(lines, "\n")),
                                              wrapping_on, lines.size());
  redraw_screen("");
}

void Console::write_lines(std::string_view lines) {
  const std::string rendered = render_terminal_text(lines);
  if (!is_interactive_) {
    write_buffered_text(rendered);
    return;
  }
  const std::scoped_lock lock(screen_mutex_);
  redraw_screen(rendered);
}

void Console::write_data(std::string_view lines) {
  is_terminal_ ? write_lines(lines) : write_buffered_text(lines);
}

void Console::flush_output() {
  if (std::fflush(stdout) != 0) {
    record_error();
  }
}

void erase_footer() {
  if (footer_is_drawn.exchange(false)) {
    const int saved_errno = errno;
    std::ignore = write(STDOUT_FILENO, erase_below.data(), erase_below.size());
    errno = saved_errno;
  }
}

Footer::Footer(Content content)
    : content_(std::move(content)), redraw_thread_([this] { run_redraw_loop(); }) {}

Footer::~Footer() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  condition_.notify_one();
  redraw_thread_.join();
  get_console().set_footer({});
}

void Footer::run_redraw_loop() {
  std::unique_lock lock(mutex_);
  while (!condition_.wait_for(lock, frame_interval, [this] { return is_stopped_; })) {
    if (is_interrupted()) {
      report_event(Level::Info, "Note", "Cancelling what is running. Ctrl-C again stops at once.");
      return;
    }
    install_footer_signal_handlers();
    // Leave half of the window for the log, and one column, because a full line could wrap.
    const WindowSize window = get_window_size();
    get_console().set_footer(content_({.columns = window.columns - 1, .rows = window.rows / 2}));
  }
}

}  // namespace drumlin

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

// Standard output, and the footer lines that are redrawn at the bottom of a terminal.
namespace drumlin {

/// Whether standard output is a terminal that supports ANSI escape codes.
bool supports_ansi_escapes();

struct WindowSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};
WindowSize get_window_size();

/// One command's use of standard output. Thread-safe.
class Console {
 public:
  Console();

  /// Sets whether the console receives the text log. Call it before any other thread starts.
  void set_shows_text(bool shows_text) { is_interactive_ = shows_text && is_terminal_; }
  /// Whether the text log is written to a terminal.
  bool is_interactive() const { return is_interactive_; }

  /// Writes whole lines, above the footer if there is one, with control characters escaped.
  void write_lines(std::string_view lines);
  /// Like `write_lines`, for machine-readable output, which is escaped only on a terminal.
  void write_data(std::string_view lines);
  void set_footer(const std::vector<std::string>& lines);
  void flush_output();

  /// The errno of the first failed write to standard output, or 0. A failure does not stop a run.
  int get_error_number() const { return error_number_; }

 private:
  void record_error();
  void write_buffered_text(std::string_view text);
  void redraw_screen(std::string_view lines);

  bool is_terminal_;
  bool is_interactive_ = false;
  std::mutex screen_mutex_;
  std::string footer_codes_;
  std::atomic<int> error_number_ = 0;
};

/// Erases the footer from the screen. Async-signal-safe.
void erase_footer();

/// Shows lines at the bottom of the output until it is destroyed or the process is interrupted. At
/// most one instance may exist.
class Footer {
 public:
  /// Called from another thread, several times a second. Returns lines that fit in the given size.
  using Content = std::function<std::vector<std::string>(WindowSize room)>;

  explicit Footer(Content content);
  Footer(const Footer&) = delete;
  Footer& operator=(const Footer&) = delete;
  ~Footer();

 private:
  void run_redraw_loop();

  Content content_;
  std::mutex mutex_;
  std::condition_variable condition_;
  bool is_stopped_ = false;
  std::thread redraw_thread_;
};

}  // namespace drumlin

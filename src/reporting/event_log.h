#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/logger.h"
#include "reporting/console.h"
#include "value/value.h"

// Writes events to the console and to logs/dbt.log.
namespace drumlin {

enum class LogFormat : std::uint8_t { Text, Debug, Json };

struct LogOutput {
  std::optional<Level> level = Level::Info;  ///< The minimum level. Nullopt disables the output.
  LogFormat format = LogFormat::Text;
};

struct LogSettings {
  std::string invocation_id;
  LogOutput console;
  LogOutput file{.level = Level::Debug, .format = LogFormat::Debug};
  std::filesystem::path file_path;  ///< Empty for no file.
  std::uintmax_t file_max_bytes = 0;
  bool use_colours = false;
  bool shows_data_warnings = true;    ///< Applies regardless of `console.level`.
  bool shows_template_prints = true;  ///< Whether a template's `print` is shown.
};

/// The Logger of one command. The other functions of this header use the active one, which must
/// exist.
class EventLog final : public Logger {
 public:
  /// Sends events to the outputs from now on. Call it once, before any other thread starts.
  void open_outputs(const LogSettings& settings);
  const LogSettings& get_settings() const { return settings_; }
  Console& get_console() { return console_; }

  void write_event(const Event& event) override;
  /// Writes `event` to the console without a log prefix, and to the log file.
  void write_result(const Event& event, bool is_machine_readable);
  /// Stops writing results to the log file, because they contain row values.
  void omit_results_from_file() { omits_results_ = true; }

  /// Flushes the console and the log file.
  void flush_outputs();
  /// Returns an error message if any write to the log file has failed.
  std::optional<std::string> get_file_error() const;

 private:
  struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void open_file();
  void append_to_file(std::string_view line);
  void write_to_file(const Event& original);

  LogSettings settings_;
  bool is_open_ = false;
  Console console_;
  std::vector<char> file_buffer_;  ///< Must outlive `file_`.
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::atomic<bool> omits_results_ = false;
  std::atomic<int> file_error_ = 0;  ///< The errno of a failed open or write.
};

EventLog& get_event_log();
inline Console& get_console() { return get_event_log().get_console(); }

/// Emits an event whose `data` has the given entries.
void report_event(Level level, std::string_view name, std::string message, const Dict& data = {});

/// Emits a warning about users' data, which the console shows even under `--quiet`.
void report_data_warning(std::string_view name, std::string message);

/// Prints a command's result, such as a line of `ls`, without a log prefix and even under
/// `--quiet`. In a JSON log it is an event named `event_name`.
void print_result(std::string text, std::string_view event_name = "PrintEvent",
                  const Dict& data = {});
/// Like `print_result`, for a machine-readable result. Control characters are not escaped if
/// standard output is not a terminal and carries no log lines.
void print_data(std::string text, std::string_view event_name = "PrintEvent",
                const Dict& data = {});

/// Whether any output has the JSON format, which is the only one that includes an event's `data`.
bool has_json_log_output();

enum class Colour : std::uint8_t { Red, Green, Yellow };
/// Wraps `text` in markers that the console renders as `colour`, if colours are enabled.
std::string apply_colour(std::string_view text, Colour colour);

/// For its lifetime, adds `node_info` to the events that this thread emits.
class NodeInfoScope {
 public:
  explicit NodeInfoScope(const Value& node_info);
  NodeInfoScope(const NodeInfoScope&) = delete;
  NodeInfoScope& operator=(const NodeInfoScope&) = delete;
  ~NodeInfoScope();

 private:
  std::string previous_node_info_;
};

/// Sets the calling thread's name in the log.
void set_current_thread_name(std::string name);
const std::string& get_current_thread_name();

}  // namespace drumlin

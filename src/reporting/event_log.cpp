#include "reporting/event_log.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "artifacts/artifact.h"
#include "common/error.h"
#include "common/text.h"
#include "common/time.h"
#include "reporting/console.h"
#include "reporting/terminal_text.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::size_t file_buffer_bytes = std::size_t{64} * 1024;
constexpr int max_rotated_log_files = 5;
constexpr std::array<std::string_view, 4> level_names{"debug", "info", "warn", "error"};
constexpr std::array<char, 3> colour_sgr_codes{31, 32, 33};

thread_local std::string thread_name = "MainThread";
thread_local std::string current_node_info;

bool is_template_print(const Event& event) { return event.name == "PrintEvent"; }

bool is_level_enabled(const LogOutput& output, Level level) {
  return output.level && level >= *output.level;
}

/// The event's data, with the `node_info` of the node that this thread is running.
std::string format_event_data(const Event& event) {
  std::string data = event.data.empty() ? R"({"msg":)" : event.data;
  if (event.data.empty()) {
    std::string_view remaining_text = event.message;
    if (event.name == "SQLQuery") {
      // The `On NAME: SQL` message is split here, so that text logs avoid the cost.
      constexpr std::size_t name_start = std::string_view("On ").size();
      const std::size_t name_end = remaining_text.find(": ");
      data = R"({"conn_name":)";
      append_json_string(data, remaining_text.substr(name_start, name_end - name_start));
      data += R"(,"sql":)";
      remaining_text.remove_prefix(name_end + 2);
    }
    append_json_string(data, remaining_text);
    data += '}';
  }
  if (!current_node_info.empty()) {
    data.insert(1, R"("node_info":)" + current_node_info + (data.size() > 2 ? "," : ""));
  }
  return data;
}

/// Returns dbt's code for the event `name`, or an empty string. Only codes that tools filter by are
/// listed.
std::string_view get_event_code(std::string_view name) {
  static const StringMap<std::string_view> codes{
      {"MainReportVersion", "A001"},  {"LogTestResult", "Q007"},
      {"LogStartLine", "Q011"},       {"LogModelResult", "Q012"},
      {"LogSnapshotResult", "Q015"},  {"LogSeedResult", "Q016"},
      {"LogFreshnessResult", "Q018"}, {"NodeStart", "Q024"},
      {"NodeFinished", "Q025"},       {"SkippingDetails", "Q034"},
      {"CommandCompleted", "Q039"},   {"ShowNode", "Q041"},
      {"CompiledNode", "Q042"},       {"MainEncounteredError", "Z002"},
      {"RunResultWarning", "Z021"},   {"RunResultFailure", "Z022"},
      {"StatsLine", "Z023"},          {"RunResultError", "Z024"},
      {"EndOfRunSummary", "Z030"}};
  const auto found = codes.find(name);
  return found != codes.end() ? found->second : "";
}

std::string format_json_line(const Event& event) {
  std::string line = R"({"data":)" + format_event_data(event) + R"(,"info":)";
  append_json(line, Dict{{"category", ""},
                         {"code", get_event_code(event.name)},
                         {"extra", Dict{}},
                         {"invocation_id", get_event_log().get_settings().invocation_id},
                         {"level", level_names[std::to_underlying(event.level)]},
                         {"msg", event.message},
                         {"name", event.name},
                         {"pid", getpid()},
                         {"thread", thread_name},
                         {"ts", format_iso_timestamp(get_current_time())}});
  return line + "}\n";
}

std::string format_line(const Event& event, LogFormat format) {
  if (format == LogFormat::Json) {
    return format_json_line(event);
  }
  // Node result lines and summary lines already state that they are warnings.
  const bool has_warning_tag = event.level == Level::Warn && !event.name.starts_with("Log") &&
                               !event.name.starts_with("RunResult");
  const std::string tag =
      has_warning_tag ? "[" + apply_colour("WARNING", Colour::Yellow) + "]: " : "";
  const std::string timestamp = format_iso_timestamp(get_current_time());
  const std::string_view time = std::string_view(timestamp).substr(timestamp.find('T') + 1);
  if (format == LogFormat::Text) {
    return fmt::format("{:.8}  {}{}\n", time, tag, event.message);
  }
  return fmt::format("{:.15} [{:<5}] [{:<10}]: {}{}\n", time,
                     level_names[std::to_underlying(event.level)], thread_name, tag, event.message);
}

/// `data`, a JSON value, with the registered row values removed from its strings.
Value redact_strings(const Value& data, const Redactor& row_values) {
  if (data.is_string()) {
    return row_values.redact_text(data.as_string());
  }
  if (!data.is_dict() && !data.is_list()) {
    return data;
  }
  if (data.is_list()) {
    List items;
    for (const Value& item : data.as_list()) {
      items.push_back(redact_strings(item, row_values));
    }
    return items;
  }
  Dict entries;
  for (const auto& [key, value] : data.as_dict()) {
    entries.set_value(key, redact_strings(value, row_values));
  }
  return entries;
}

Event redact_event(Event event, const Redactor& row_values) {
  event.message = row_values.redact_text(std::move(event.message));
  if (!event.data.empty()) {
    event.data = to_json(redact_strings(parse_json(event.data), row_values));
  }
  return event;
}

/// If the file at `path` has reached `max_bytes`, renames dbt.log to dbt.log.1, dbt.log.1 to
/// dbt.log.2, and so on.
void rotate_log_file(const std::filesystem::path& path, std::uintmax_t max_bytes) {
  std::error_code error_code;
  const std::uintmax_t size = std::filesystem::file_size(path, error_code);
  if (error_code || max_bytes == 0 || size < max_bytes) {
    return;
  }
  const auto get_rotated_path = [&](int number) {
    return number == 0 ? path.string() : fmt::format("{}.{}", path.string(), number);
  };
  for (int number = max_rotated_log_files; number > 0; --number) {
    std::filesystem::rename(get_rotated_path(number - 1), get_rotated_path(number), error_code);
  }
}

std::string serialize_event_data(const Dict& data) {
  return has_json_log_output() && !data.empty() ? to_masked_json(data) : "";
}

}  // namespace

/// Lines do not interleave, because stdio locks the stream for each call. A failure does not stop a
/// run.
void EventLog::append_to_file(std::string_view line) {
  if (std::fwrite(line.data(), 1, line.size(), file_.get()) != line.size()) {
    file_error_ = errno;
  }
}

void EventLog::write_to_file(const Event& original) {
  const LogOutput& output = settings_.file;
  if (file_ == nullptr || !is_level_enabled(output, original.level)) {
    return;
  }
  std::optional<Event> redacted;
  if (!get_row_values().is_empty() && !original.name.starts_with("SQLQuery")) {
    redacted = redact_event(original, get_row_values());
  }
  const Event& event = redacted ? *redacted : original;
  std::string line;
  if (output.format == LogFormat::Json && settings_.use_colours) {
    Event plain = event;  // JSON encoding would make the markers unrecognizable.
    plain.message = remove_colour_markers(std::move(plain.message));
    line = format_json_line(plain);
  } else {
    line = remove_colour_markers(format_line(event, output.format));
  }
  append_to_file(render_terminal_text(line));
}

void EventLog::write_result(const Event& event, bool is_machine_readable) {
  const LogOutput& console = settings_.console;
  if (console.format == LogFormat::Json) {
    console_.write_lines(format_json_line(event));
  } else if (is_machine_readable && !is_level_enabled(console, Level::Info)) {
    console_.write_data(event.message + "\n");
  } else {
    console_.write_lines(event.message + "\n");
  }
  if (!omits_results_) {
    write_to_file(event);
  }
}

void EventLog::write_event(const Event& event) {
  if (!is_open_) {
    return;
  }
  if (is_template_print(event)) {
    if (settings_.shows_template_prints) {
      write_result(event, true);
      console_.flush_output();
    }
    return;
  }
  if (is_level_enabled(settings_.console, event.level)) {
    console_.write_lines(format_line(event, settings_.console.format));
    console_.flush_output();
  }
  write_to_file(event);
}

void EventLog::open_file() {
  std::error_code error_code;
  std::filesystem::create_directories(settings_.file_path.parent_path(), error_code);
  rotate_log_file(settings_.file_path, settings_.file_max_bytes);
  file_.reset(std::fopen(settings_.file_path.c_str(), "ae"));
  if (file_ == nullptr) {
    throw Error(fmt::format("cannot write {}: {}", settings_.file_path.string(),
                            error_code ? error_code.message() : std::strerror(errno)))
        .with_hint("pass a writable directory as --log-path, or pass --log-level-file none");
  }
  file_buffer_.resize(file_buffer_bytes);
  std::setvbuf(file_.get(), file_buffer_.data(), _IOFBF, file_buffer_.size());
  if (settings_.file.format != LogFormat::Json) {
    append_to_file(fmt::format("\n\n{0:=<30} {1} | {2} {0:=<30}\n", "",
                               format_iso_timestamp(get_current_time()), settings_.invocation_id));
  }
}

void EventLog::open_outputs(const LogSettings& settings) {
  settings_ = settings;
  console_.set_shows_text(settings_.console.format != LogFormat::Json &&
                          is_level_enabled(settings_.console, Level::Info));
  is_open_ = true;
  if (settings_.file.level && !settings_.file_path.empty()) {
    open_file();
  }
}

void EventLog::flush_outputs() {
  console_.flush_output();
  if (file_ != nullptr && std::fflush(file_.get()) != 0) {
    file_error_ = errno;
  }
}

std::optional<std::string> EventLog::get_file_error() const {
  if (file_error_ == 0) {
    return std::nullopt;
  }
  return fmt::format("cannot write {}: {}", settings_.file_path.string(),
                     std::strerror(file_error_));
}

EventLog& get_event_log() {
  auto* event_log = dynamic_cast<EventLog*>(Logger::find_active_logger());
  if (event_log == nullptr) {
    throw std::logic_error("the active Logger is not an EventLog");
  }
  return *event_log;
}

void report_event(Level level, std::string_view name, std::string message, const Dict& data) {
  emit_event({.level = level,
              .name = name,
              .message = std::move(message),
              .data = serialize_event_data(data)});
}

void report_data_warning(std::string_view name, std::string message) {
  const LogSettings& settings = get_event_log().get_settings();
  if (settings.shows_data_warnings && !is_level_enabled(settings.console, Level::Warn)) {
    const Event event{.level = Level::Warn, .name = name, .message = mask_secrets(message)};
    get_console().write_lines(format_line(event, settings.console.format));
  }
  report_event(Level::Warn, name, std::move(message));
}

void print_result(std::string text, std::string_view event_name, const Dict& data) {
  get_event_log().write_result({.name = event_name,
                                .message = mask_secrets(std::move(text)),
                                .data = serialize_event_data(data)},
                               false);
}

void print_data(std::string text, std::string_view event_name, const Dict& data) {
  get_event_log().write_result({.name = event_name,
                                .message = mask_secrets(std::move(text)),
                                .data = serialize_event_data(data)},
                               true);
}

bool has_json_log_output() {
  const LogSettings& settings = get_event_log().get_settings();
  return settings.console.format == LogFormat::Json || settings.file.format == LogFormat::Json;
}

std::string apply_colour(std::string_view text, Colour colour) {
  if (!get_event_log().get_settings().use_colours) {
    return std::string(text);
  }
  return add_colour_markers(text, colour_sgr_codes[std::to_underlying(colour)]);
}

NodeInfoScope::NodeInfoScope(const Value& node_info)
    : previous_node_info_(std::exchange(current_node_info,
                                        node_info.has_value() ? to_masked_json(node_info) : "")) {}

NodeInfoScope::~NodeInfoScope() { current_node_info = std::move(previous_node_info_); }

void set_current_thread_name(std::string name) { thread_name = std::move(name); }

const std::string& get_current_thread_name() { return thread_name; }

}  // namespace drumlin

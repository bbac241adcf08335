#include "reporting/live_progress.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/utf8.h"
#include "reporting/event_log.h"
#include "reporting/progress.h"
#include "reporting/terminal_text.h"

namespace drumlin {
namespace {

constexpr std::size_t max_running_lines = 8;
constexpr std::size_t slowest_count = 5;
constexpr std::size_t max_bar_width = 30;
constexpr std::size_t min_bar_width = 8;

/// `4.2s`, `3m07s`, `1h02m`.
std::string format_elapsed_time(std::chrono::steady_clock::time_point start) {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const auto seconds = static_cast<long>(elapsed.count());
  if (seconds < 60) {
    return fmt::format("{:.1f}s", elapsed.count());
  }
  return seconds < 3600 ? fmt::format("{}m{:02}s", seconds / 60, seconds % 60)
                        : fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

/// Returns a label such as `model orders`, on one line even if the name has control characters.
std::string format_progress_label(const Node& node) {
  std::string text = fmt::format("{} {}", get_resource_type_name(node.type), node.name);
  if (node.type == ResourceType::Operation) {
    text = "hook " + get_hook_name(node);
  } else if (node.type == ResourceType::Source) {
    text = fmt::format("source {}.{}", node.source_name, node.name);
  }
  text = mask_secrets(std::move(text));
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return render_terminal_text(text);  // Escapes count towards the width.
}

std::string truncate_to_width(std::string text, std::size_t columns) {
  constexpr std::string_view ellipsis = "...";
  if (count_code_points(text) > columns) {
    const std::size_t ellipsis_length = std::min(ellipsis.size(), columns);
    text.resize(get_byte_offset(text, columns - ellipsis_length));
    text += ellipsis.substr(0, ellipsis_length);
  }
  return text;
}

}  // namespace

LiveProgress::LiveProgress(std::size_t total, bool is_enabled) : total_count_(total) {
  if (is_enabled && get_console().is_interactive() && supports_ansi_escapes()) {
    footer_.emplace(
        [this](WindowSize available_size) { return format_footer_lines(available_size); });
  }
}

void LiveProgress::on_node_start(const Node& node) {
  if (footer_) {
    const std::scoped_lock lock(mutex_);
    running_.push_back({.node = &node, .start_time = Clock::now()});
  }
}

void LiveProgress::on_node_end(const NodeResult& result) {
  if (footer_) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(running_, [&](const RunningNode& running_node) {
      return running_node.node == result.node;
    });
    finished_count_ += result.node->type != ResourceType::Operation ? 1 : 0;
    failed_count_ += is_failure(result.get_status()) ? 1 : 0;
  }
}

std::string LiveProgress::format_totals_line(std::size_t columns) const {
  const std::string failures = fmt::format("{} failed", failed_count_);
  const std::string counts = fmt::format("{}/{} done, {}", finished_count_, total_count_,
                                         failed_count_ > 0 ? failures + ", " : "");
  const std::string elapsed = format_elapsed_time(start_time_);
  std::string text = fmt::format("{}{} running, {}", counts, running_.size(), elapsed);
  if (text.size() > columns) {
    text = truncate_to_width(counts + elapsed, columns);
  }
  constexpr std::size_t border_width = std::string_view("[] ").size();
  const std::size_t available_width = columns - text.size();
  text = replace_substrings(text, failures, apply_colour(failures, Colour::Red));
  if (available_width < min_bar_width + border_width || total_count_ == 0) {
    return text;
  }
  const std::size_t width = std::min(available_width - border_width, max_bar_width);
  const std::size_t filled = width * std::min(finished_count_, total_count_) / total_count_;
  return fmt::format(
      "[{}{}] {}",
      apply_colour(std::string(filled, '#'), failed_count_ > 0 ? Colour::Red : Colour::Green),
      std::string(width - filled, '-'), text);
}

std::vector<std::string> LiveProgress::format_footer_lines(WindowSize available_size) {
  const std::scoped_lock lock(mutex_);
  // Until the first node starts, authentication may be prompting the user.
  if (available_size.rows == 0 || (finished_count_ == 0 && running_.empty())) {
    return {};
  }
  const std::size_t listed_count =
      std::min({running_.size(), max_running_lines, available_size.rows - 1});
  std::vector<std::string> lines{format_totals_line(available_size.columns)};
  lines.reserve(listed_count + 1);
  for (const RunningNode& running_node : std::span(running_).first(listed_count)) {
    lines.push_back(
        truncate_to_width(fmt::format("{:>7}  {}", format_elapsed_time(running_node.start_time),
                                      format_progress_label(*running_node.node)),
                          available_size.columns));
  }
  return lines;
}

std::size_t fit_line_width(std::size_t requested_width) {
  constexpr std::size_t reserved_width =
      std::string_view("12:00:00   [100 inserted, 0 updated in 1.00s]").size();
  return get_console().is_interactive()
             ? std::min(requested_width,
                        std::max(get_window_size().columns, reserved_width + 1) - reserved_width)
             : requested_width;
}

void report_slowest_nodes(const RunReport& run) {
  if (!get_console().is_interactive()) {
    return;
  }
  std::vector<const NodeResult*> executed_results;
  for (const NodeResult& result : run.results) {
    if (result.get_status() != Status::Skipped && result.get_status() != Status::NoOp) {
      executed_results.push_back(&result);
    }
  }
  if (executed_results.size() < 2) {
    return;
  }
  std::ranges::stable_sort(executed_results, std::greater(), &NodeResult::get_elapsed_seconds);
  executed_results.resize(std::min(executed_results.size(), slowest_count));
  report_event(Level::Info, "Formatting", "");
  report_event(Level::Info, "Note", "Slowest nodes:");
  for (const NodeResult* result : executed_results) {
    report_event(Level::Info, "Note",
                 fmt::format("{:>7.2f}s  {}", result->get_elapsed_seconds(),
                             format_progress_label(*result->node)));
  }
}

}  // namespace drumlin

#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "artifacts/node_result.h"
#include "reporting/console.h"

// Progress output for terminals, in addition to dbt's log lines.
namespace drumlin {

/// Shows the finished node count, the running nodes and the elapsed time below the log. Does
/// nothing unless the console is interactive. Thread-safe.
class LiveProgress {
 public:
  LiveProgress(std::size_t total, bool is_enabled);

  void on_node_start(const Node& node);
  void on_node_end(const NodeResult& result);

 private:
  using Clock = std::chrono::steady_clock;
  struct RunningNode {
    const Node* node;
    Clock::time_point start_time;
  };

  std::vector<std::string> format_footer_lines(WindowSize available_size);
  std::string format_totals_line(std::size_t columns) const;

  const Clock::time_point start_time_ = Clock::now();
  const std::size_t total_count_;
  std::mutex mutex_;
  std::size_t finished_count_ = 0;
  std::size_t failed_count_ = 0;
  std::vector<RunningNode> running_;  ///< Oldest first.
  std::optional<Footer> footer_;  ///< Declared last, because its thread reads the other members.
};

/// Returns the width to which a node's line is padded: `requested_width`, or less so that the
/// status fits in the terminal window.
std::size_t fit_line_width(std::size_t requested_width);

/// Lists the nodes that took longest, on a terminal only.
void report_slowest_nodes(const RunReport& run);

}  // namespace drumlin

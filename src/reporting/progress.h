#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "artifacts/node_result.h"

namespace drumlin {

/// A node's position among the nodes of its command: `3 of 12`.
struct ProgressPosition {
  std::size_t index = 0;
  std::size_t total = 0;
};

/// Reports the start and end of each node with dbt's log lines and event names. Thread-safe.
class ProgressReporter {
 public:
  /// Lines are padded to `width`. Unless `is_visible`, only debug events are emitted.
  ProgressReporter(const Project& project, std::size_t width, bool is_visible)
      : project_(project), width_(width), is_visible_(is_visible) {}

  void report_node_start(const NodeResult& result, ProgressPosition position) const;
  void report_node_end(const NodeResult& result, ProgressPosition position) const;

 private:
  struct NodeLabels;

  NodeLabels get_labels(const Node& node) const;
  std::string format_relation_label(const Node& node) const;
  std::string format_line(ProgressPosition position, std::string_view text, std::string_view status,
                          std::optional<double> seconds = std::nullopt) const;
  void report_skip(const NodeResult& result, ProgressPosition position) const;
  void report_result(const NodeResult& result, ProgressPosition position) const;

  const Project& project_;
  std::size_t width_;
  bool is_visible_;
};

/// Builds dbt's `node_info` for a running or, if `has_ended`, finished node. Undefined if no log
/// output is JSON.
Value build_node_info(const NodeResult& result, bool has_ended);

/// Returns dbt's display name for `hook`, such as `shop.on-run-start.0`.
std::string get_hook_name(const Node& hook);

}  // namespace drumlin

#pragma once

#include <functional>

#include "artifacts/source_results.h"
#include "execution/journal.h"
#include "execution/schedule.h"

namespace drumlin {

/// The action that a command performs on each node, and the options for executing it.
struct Task {
  std::function<void(NodeRun&)> action;
  bool connects_eagerly = true;  ///< Connects before any node starts, instead of on first use.
  bool creates_schemas = true;   ///< Calls `prepare_warehouse` for the nodes.
  bool tracks_changes = false;   ///< Loads the refresh state, and saves it after the last write.
  bool runs_hooks = true;
  bool shows_progress = true;
  bool stops_at_failure = false;         ///< As under `--fail-fast`.
  bool failure_skips_downstream = true;  ///< Skips the nodes downstream of a failed node.
  /// The status of a node whose action throws.
  Status error_status = Status::Error;
  /// An ephemeral model has a result even if it does not fail.
  bool reports_ephemeral = false;
  /// The source freshness that `action` has measured, for the `results` of `on-run-end` hooks.
  const FreshnessMeasurements* measurements = nullptr;
  /// Returns the result of a node that already ran as part of another node, such as a test in an
  /// audit.
  std::function<std::optional<NodeResult>(const Node&)> take_precomputed_result{};
};

struct RunSettings {
  std::size_t threads = 1;
  std::size_t line_width = 80;
  bool fail_fast = false;
  bool skip_after_failed_start_hook = true;
  Journal* journal = nullptr;
  const PendingNodes* resumed_nodes = nullptr;  ///< Set by `retry`.
};

struct Execution {
  RunReport report;
  /// The SQL of every node that was compiled, by unique id.
  StringMap<std::string> compiled_code;
};

/// Runs `task` on the nodes of `schedule`, between the project's start and end hooks. A node's
/// failure is stored in its result; an Error is thrown only if no node could start. After an
/// interrupt, running nodes report their actual results and the remaining nodes are skipped.
Execution execute_schedule(const RunScope& scope, Warehouse& warehouse, const Schedule& schedule,
                           const Task& task, const RunSettings& settings);

}  // namespace drumlin

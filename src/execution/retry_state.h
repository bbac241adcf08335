#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "compiler/node_run.h"

namespace drumlin {

/// The state of a node that `retry` must run.
struct PendingNode {
  /// The id of an invocation that started the node but recorded no end, so the node may have
  /// committed.
  std::string started_by;
  Instant started_at{};  ///< Of that invocation, or the epoch if it is not known.
  std::optional<BatchResults> batches;
};

/// Keyed by unique id.
using PendingNodes = std::map<std::string, PendingNode, std::less<>>;

/// The work that the previous command did not complete.
struct RetryState {
  Dict arguments;
  /// Nullopt if the command ended before it selected its nodes. The whole command must then be
  /// repeated.
  std::optional<PendingNodes> nodes;
  /// The command stopped before its `on-run-end` hooks completed.
  bool has_pending_hooks = false;
};

/// Reads the journal or run_results.json in `directory`, whichever belongs to the later command. If
/// `warnings_are_errors`, a test that only warned is also pending.
RetryState read_retry_state(const std::filesystem::path& directory, bool warnings_are_errors);

/// Whether `retry` reruns a node that ended with `status`, which is dbt's name for the status.
bool needs_retry(std::string_view status, bool warnings_are_errors);

}  // namespace drumlin

#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "compiler/node_run.h"

namespace drumlin {

/// The outcome and timing of one node.
struct NodeResult {
  const Node* node = nullptr;
  Outcome outcome;
  Instant started_at;
  Instant finished_at;
  std::string thread;
  bool is_listed = true;  ///< Whether run_results.json includes it.

  Status get_status() const { return outcome.status; }
  /// True if the node succeeded and any of its notes is a warning.
  bool has_warnings() const {
    return get_status() == Status::Success && std::ranges::any_of(outcome.notes, &Note::is_warning);
  }
  double get_elapsed_seconds() const { return get_seconds_between(started_at, finished_at); }

  static double get_seconds_between(Instant start, Instant end) {
    return std::chrono::duration<double>(end - start).count();
  }
};

/// Whether `status` is a complete or partial failure of a node that ran.
bool is_failure(Status status);

/// Whether `node` writes a table or view. This includes a test that stores its failures.
bool has_output_relation(const Node& node, const Invocation& invocation);

/// The results of a command's nodes and hooks, in order of completion.
struct RunReport {
  std::vector<NodeResult> results;
  double elapsed_seconds = 0;

  /// Whether nothing failed or was skipped.
  bool is_successful() const;
};

/// Formats `error` and its `others`, each under dbt's heading, such as `Database Error in model
/// orders (models/orders.sql)`.
std::string describe_failure(const Error& error, const Node* node = nullptr);

/// The exception that is being handled, as an Error.
Error get_current_error();

}  // namespace drumlin

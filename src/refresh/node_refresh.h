#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "adapter/change_detector.h"
#include "compiler/node_run.h"
#include "refresh/input_changes.h"
#include "refresh/resolved_query.h"

namespace drumlin {

/// Compares one node with the state that its last run recorded, and records its new state. Call
/// `try_reuse` first. If that fails, write the relation and call one of the `record_` functions in
/// that transaction. After the commit, call `save_state`. Without that call, no state changes.
///
/// A failure to track changes never fails the node: it becomes the obstacle, or the reason for a
/// rebuild.
class NodeRefresh {
 public:
  /// `query` is the node's compiled SQL. For a seed, it is a hash of its file.
  NodeRefresh(NodeRun& run, std::string query);
  NodeRefresh(const NodeRefresh&) = delete;
  NodeRefresh& operator=(const NodeRefresh&) = delete;
  ~NodeRefresh();

  /// Returns null if the node cannot be tracked. `get_obstacle` then names the construct, as in
  /// `it uses random()` or `it has hooks`. `--no-reuse` is no obstacle.
  const ResolvedQuery* find_query();
  const std::string& get_obstacle();
  std::span<const QueryInput> get_inputs();
  /// Resolves another query against the same catalog. Returns null if it cannot be tracked.
  std::shared_ptr<const ResolvedQuery> resolve_query(std::string sql);
  /// Makes the node untrackable. Call it before any other function.
  void set_obstacle(std::string obstacle);

  /// Whether the node's relation is what running the node would make it. Sets the outcome's
  /// `refresh`, and its `refresh_reason` or its `message`.
  bool try_reuse();

  /// Returns why the node's table cannot be updated from the changes to its inputs, such as `its
  /// SQL or config changed` or `--no-reuse`. Empty if the table is exactly the result of the same
  /// query on the inputs' recorded versions, and the columns read still have the same types.
  std::string find_rebuild_reason();

  /// These require an empty `find_rebuild_reason`. `find_changes` may scan the table once for each
  /// request; `find_changed_rows` does not, and never returns Buckets.
  InputChanges find_changes(const TracingRequest& request);
  InputChanges find_changed_rows(const StoredRelation& table);
  /// Whether the columns read of `table` changed.
  bool has_changed(const StoredRelation& table);
  std::int64_t get_stored_row_count();

  /// Sets the requests that the node's next run must be able to answer after any kind of change.
  /// Call it before `find_changes` and the `record_` functions.
  void set_tracing_requests(std::vector<TracingRequest> requests);

  /// Call before the relation is replaced, so that no scan of an input delays the commit.
  void prepare_rebuild();
  void record_rebuild();
  /// Records that the table, whose columns are the same, was changed by exactly `changes`. Returns
  /// false if an input changed while the node read it, so that the table must be rebuilt.
  bool record_changes(const RowChanges& changes);
  /// Calls `write`, which changes the rows of an incremental model or a snapshot, and returns
  /// whether it changed any. Only a run that changed nothing can be reused.
  void record_batch(const std::function<bool()>& write);
  /// Records that a test passed.
  void record_pass();

  /// Publishes what was recorded to the other nodes and to later runs.
  void save_state();

 private:
  struct Tracking;

  void resolve_node();
  /// Calls `action` if the node is tracked. If it fails, the node no longer is.
  bool run_if_tracked(const std::function<void()>& action);
  std::string find_logic_change() const;
  bool is_output_intact();
  void record_inputs();
  bool are_inputs_consistent();

  NodeRun& run_;
  std::string query_;
  bool is_resolved_ = false;
  std::string obstacle_;
  std::unique_ptr<Tracking> tracking_;
};

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "planner/incremental_settings.h"
#include "project/node.h"

// Decides what to do with one node. `run` executes the result, and `plan` prints it.
namespace drumlin {

/// The inputs of `plan_node` other than the node and its config.
struct ObservedState {
  /// The materialization that builds the node. It differs from `materialized` when a custom
  /// materialization calls a built-in one.
  std::string_view materialization;
  bool is_overridden = false;  ///< A macro of the project defines `materialization`.
  bool has_full_refresh_flag = false;
  bool resumes_batches = false;  ///< A `retry` of a microbatch model that committed some batches.
  /// Null unless the model is incremental and its settings are valid.
  const IncrementalSettings* incremental_settings = nullptr;

  std::optional<Relation> stored;
  /// The value of `is_incremental()`. In a run it is evaluated before the pre-hooks, and `stored`
  /// after them.
  bool is_incremental = false;
  bool has_snapshot_record = false;   ///< The records name the node's relation as a snapshot.
  bool has_snapshot_history = false;  ///< `stored` also has the recorded `dbt_scd_id` column.
  /// `stored` has exactly the seed's columns, and the warehouse keeps such a table.
  bool is_seed_table_reusable = false;
};

enum class Action : std::uint8_t {
  Create,          ///< No relation is stored.
  Rebuild,         ///< Replaces the stored relation, or redefines a function.
  FullLoad,        ///< Keeps an empty table, and writes the model's full query to it.
  Incremental,     ///< Keeps the table, and writes the model's incremental query to it.
  ReloadSeed,      ///< Keeps the table, and replaces its rows.
  UpdateSnapshot,  ///< Opens and closes versions in the stored history.
  Refresh,         ///< Refreshes a materialized view or dynamic table with its stored query.
  Custom,          ///< A materialization macro decides.
  Inline,
  Test,
  Nothing,
};

struct NodePlan {
  /// Whether batches are written to the stored table by the incremental strategy. A microbatch
  /// model writes one for each window.
  bool extends_table() const { return action == Action::FullLoad || action == Action::Incremental; }

  Action action = Action::Nothing;
  std::string reason;
  std::optional<Relation> stored;  ///< The relation that `action` replaces or changes.
  /// The node must first record that its relation's name no longer belongs to a snapshot.
  bool clears_snapshot_record = false;
  std::optional<Error>
      rejection;  ///< If set, the node fails with it instead of executing `action`.
};

/// Sends no query and changes nothing. `state` is ignored for a node without a relation.
NodePlan plan_node(const Node& node, const ModelConfig& config, const ObservedState& state);

/// Whether `materialization` stores its query in the warehouse, which a run then only refreshes.
bool is_refreshable_materialization(std::string_view materialization);

/// The error for a `node` that would replace or write to the snapshot table `table`.
Error make_protected_history_error(const Node& node, const Relation& table);

}  // namespace drumlin

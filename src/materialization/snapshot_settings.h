#pragma once

#include <optional>
#include <string>

#include "compiler/node_run.h"
#include "materialization/key_rules.h"
#include "planner/snapshot.h"

namespace drumlin {

/// A snapshot's strategy and settings. The current time is read once.
struct SnapshotSettings {
  KeyRules keys;
  HardDeletes hard_deletes = HardDeletes::Ignore;
  MetaColumns meta;              ///< Names only.
  std::string valid_to_current;  ///< `dbt_valid_to_current`, or empty.
  std::string current_time;      ///< A constant SQL expression.

  std::string updated_at;  ///< An expression over the source's columns, like `scd_id`.
  std::string scd_id;
  /// The check strategy's columns, as written, or none for `all`. Absent under other strategies.
  std::optional<Key> check_cols;
  std::optional<std::string> custom_row_changed;  ///< From a strategy macro.
};

/// Returns executable SQL for the rows of `query`, which is executable too.
SnapshotSettings read_snapshot_settings(NodeRun& run, const std::string& query, bool table_exists);

/// Returns the source SQL for an id that hashes `expressions`, using the macro
/// `snapshot_hash_arguments`.
std::string render_snapshot_hash(NodeContext& context, const std::vector<std::string>& expressions);

/// Returns `settings.current_time` as SQL that is compatible with a meta column of `type`; SQL null
/// for a numeric type.
std::string render_current_time_as(const SnapshotSettings& settings, const Dialect& dialect,
                                   const DataType& type);

}  // namespace drumlin

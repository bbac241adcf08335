#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "planner/key.h"
#include "project/model_config.h"
#include "sql/data_type.h"
#include "sql/step.h"

// The queries and steps that convert a source's current rows into snapshot history.
namespace drumlin {

/// dbt's aliases for the stored row and the source row in a strategy's condition.
inline constexpr const char* history_alias = "snapshotted_data";
inline constexpr const char* source_alias = "source_data";

struct MetaColumns {
  Column scd_id;
  Column updated_at;
  Column valid_from;
  Column valid_to;
  Column is_deleted;  ///< Its type is empty if the table has no such column.
};

/// A snapshot's table, with its key and meta columns.
struct SnapshotHistory {
  Relation table;
  Columns columns;
  MetaColumns meta;
  Key key;
  std::string valid_to_current;  ///< `dbt_valid_to_current`; empty for null.

  /// Returns the condition that a row is the current version of its key.
  std::string render_is_current() const;
};

/// The source of one run, staged with the meta columns `scd_id` and `updated_at`.
struct SnapshotSource {
  std::string rows;      ///< A relation or a parenthesized query.
  Columns data_columns;  ///< The columns of `rows`, without those two meta columns.
  HardDeletes hard_deletes = HardDeletes::Ignore;
  bool infers_deletions = true;  ///< False if `rows` is only a sample of the source.
  std::string row_changed;       ///< Over `history_alias` and `source_alias`.
  /// If set, `scd_id` is null in `rows`, and this expression computes it for the changed rows only.
  std::string deferred_id;
  std::string deletion_id;   ///< Over `history_alias`.
  std::string current_time;  ///< A constant whose type is compatible with the table's time columns.
  bool ids_may_collide = false;
  bool has_null_updated_at = false;
  bool has_history = false;  ///< `meta.source_history`: each row is a version of its key.
};

/// The condition that any expression of `stored` differs from its counterpart in `incoming`.
std::string render_any_difference(std::span<const std::string> stored,
                                  std::span<const std::string> incoming);
/// The condition that the source's `updated_at` is later than the stored one.
std::string render_is_updated_later(const MetaColumns& meta);

/// Selects the rows of a new snapshot table.
std::string render_first_versions_query(const SnapshotHistory& history,
                                        const SnapshotSource& source);

/// Selects the non-current rows that end over a day after `current_time`. If there is none,
/// `render_keys_without_current_row_query` also selects nothing.
std::string render_future_ends_query(const SnapshotHistory& history,
                                     const std::string& current_time);

/// Selects the keys whose last row appears to be current under another `dbt_valid_to_current`, with
/// that row's end.
std::string render_keys_without_current_row_query(const Syntax& syntax,
                                                  const SnapshotHistory& history,
                                                  const std::string& current_time);

/// Selects the source's new and changed rows, and the current rows that the source no longer has.
std::string render_changes_query(const Syntax& syntax, const SnapshotHistory& history,
                                 const SnapshotSource& source);

/// Assigns validity times to the staged `changes`, and a unique id to each new version.
std::string render_versions_query(const Syntax& syntax, const SnapshotHistory& history,
                                  const SnapshotSource& source, const Relation& changes);

/// The steps that close the rows which the staged `versions` replace, and that insert the new
/// versions.
UpdateMatches plan_closing_versions(const Syntax& syntax, const SnapshotHistory& history,
                                    const Relation& versions);
InsertRows plan_opening_versions(const SnapshotHistory& history, const SnapshotSource& source,
                                 const Relation& versions);

}  // namespace drumlin

#pragma once

#include <string>

#include "planner/snapshot.h"

// Queries that compare a backup's snapshot history with the stored history, and merge it in before
// the stored versions.
namespace drumlin {

struct SnapshotMerge {
  SnapshotHistory stored;
  /// A relation or parenthesized query with the saved rows. It has the table's column names and the
  /// same valid-to value for current rows.
  std::string saved;
  Columns saved_columns;
  /// The columns, besides the key and `updated_at`, that must be equal for two rows to be the same
  /// version.
  Columns checked_columns;
  /// Versions are timestamped with the run time, so a restarted history cannot repeat or precede a
  /// saved version.
  bool uses_run_timestamps = false;
  /// The stored rows are an earlier state of the saved rows, which take precedence.
  bool is_behind = false;
  /// The stored rows include those of another backup, whose last versions may have inaccurate end
  /// times.
  bool was_restored = false;
  HardDeletes hard_deletes = HardDeletes::Ignore;
  /// A SQL constant for the time at which the stored history began, with a type compatible with its
  /// time columns.
  std::string restart_time;
};

/// Counts of versions, in the column order of `render_version_overlap_query`.
struct VersionOverlap {
  std::int64_t only_saved = 0;
  std::int64_t only_stored = 0;
  std::int64_t shared = 0;
  std::int64_t closed_only_in_table = 0;   ///< Current in the backup, closed in the table.
  std::int64_t closed_only_in_backup = 0;  ///< Current in the table, closed in the backup.
  std::int64_t closed_at_same_time = 0;
};
std::string render_version_overlap_query(const SnapshotMerge& merge);

/// Selects the keys with a stored version that is too old for a history that began after the
/// backup.
std::string render_older_keys_query(const Syntax& syntax, const SnapshotMerge& merge);

/// Selects the stored rows that add information to the backup, with their times adjusted not to
/// overlap it.
std::string render_retained_rows_query(const Syntax& syntax, const SnapshotMerge& merge);

/// Selects the complete history from the saved rows and the staged `retained_rows`. The table must
/// have every saved column.
std::string render_merged_history_query(const Syntax& syntax, const SnapshotMerge& merge,
                                        const Relation& retained_rows);

}  // namespace drumlin

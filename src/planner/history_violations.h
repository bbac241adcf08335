#pragma once

#include <string>
#include <string_view>

#include "planner/row_groups.h"
#include "planner/snapshot.h"

// The queries that find invariant violations in a snapshot's table, and the step that repairs them.
namespace drumlin {

struct HistoryCheck {
  SnapshotHistory history;
  std::string scope_filter;  ///< Only keys with a row that satisfies this condition are checked.
  std::string
      current_time;  ///< A constant. Ends a version if no version of its key has a start time.
  std::string salt;  ///< Text that makes new ids differ from those of any other repair.
};

/// SQL conditions over the staged violations.
inline constexpr std::string_view has_multiple_current = "_drumlin_currents > 1";
inline constexpr std::string_view overlaps_next = "_drumlin_overlaps";
inline constexpr std::string_view ends_before_start = "_drumlin_backwards";
inline constexpr std::string_view has_duplicate_id = "_drumlin_repeats_id";
inline constexpr std::string_view has_duplicate_rows = "_drumlin_stored > 1";

/// Returns a field for every column of the table.
Fields get_history_fields(const Syntax& syntax, const SnapshotHistory& history);

/// Whether a repair can generate ids of the table's `scd_id` type.
bool can_generate_ids(const SnapshotHistory& history);

/// Selects one group for each invalid version, with its key. The result has only helper columns,
/// including the repaired start, end and id.
std::string render_violations_query(const Syntax& syntax, const HistoryCheck& check);

/// Selects the repaired starts and ends of the staged `violations`, under the names of the meta
/// columns.
std::string render_repaired_intervals_query(const SnapshotHistory& history,
                                            const Relation& violations);

/// Selects, as text, the first `limit` keys that satisfy `violation_condition`, each with the total
/// count of such keys.
std::string render_violating_keys_query(const Syntax& syntax, const SnapshotHistory& history,
                                        const Relation& violations,
                                        std::string_view violation_condition, int limit);

/// Selects the groups that a repair changes. Exact duplicates are kept unless `allows_deletes` is
/// set.
std::string render_violating_groups(const SnapshotHistory& history, const Relation& violations,
                                    bool allows_deletes);

UpdateMatches plan_interval_repair(const Syntax& syntax, const SnapshotHistory& history,
                                   const RepairTarget& target);

}  // namespace drumlin

#pragma once

#include <string>

#include "planner/snapshot.h"

// The queries and steps for a snapshot whose source has one row for each version. A key and an
// `updated_at` identify a version, in the source and in the stored history.
namespace drumlin {

/// Like `render_first_versions_query`, with each version ending where the next one starts.
std::string render_first_history_query(const SnapshotHistory& history,
                                       const SnapshotSource& source);

/// Selects the source rows that equal no stored version.
std::string render_unmatched_versions_query(const Syntax& syntax, const SnapshotHistory& history,
                                            const SnapshotSource& source);

/// Selects the `unmatched` rows whose key and time are not stored, each with a unique id.
std::string render_new_versions_query(const Syntax& syntax, const SnapshotHistory& history,
                                      const SnapshotSource& source, const Relation& unmatched);

/// Returns the join of the other `unmatched` rows, as `rebuilt_alias`, with their stored versions,
/// as `stored_alias`.
std::string render_version_pairs(const Syntax& syntax, const SnapshotHistory& history,
                                 const SnapshotSource& source, const Relation& unmatched);

/// Selects the key, the time and a column name for one of the `pairs` that satisfies `filter` and
/// differs in a stored value. A stored null is no conflict: its column may have been added later.
std::string render_version_conflict_query(const Syntax& syntax, const SnapshotHistory& history,
                                          const SnapshotSource& source, const std::string& pairs,
                                          const std::string& filter);

/// Copies each `unmatched` row that satisfies `filter` to the stored version of its key and time.
UpdateMatches plan_revising_versions(const Syntax& syntax, const SnapshotHistory& history,
                                     const SnapshotSource& source, const Relation& unmatched,
                                     const std::string& filter);

/// Selects the interval of each of the `additions`, and of each stored version that one of them
/// shortens. An addition ends at the next start, or at a stored deletion if that is earlier.
std::string render_intervals_query(const Syntax& syntax, const SnapshotHistory& history,
                                   const SnapshotSource& source, const Relation& additions);

/// The steps that write the staged `intervals`.
UpdateMatches plan_shortening_versions(const Syntax& syntax, const SnapshotHistory& history,
                                       const Relation& intervals);
InsertRows plan_inserting_versions(const Syntax& syntax, const SnapshotHistory& history,
                                   const SnapshotSource& source, const Relation& additions,
                                   const Relation& intervals);

}  // namespace drumlin

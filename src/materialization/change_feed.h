#pragma once

#include <cstdint>
#include <string>

#include "materialization/stored_keys.h"
#include "materialization/table_writer.h"

// Applies `meta.delete_when`. A row that satisfies the condition is a deletion, and any other row
// is an upsert. With `keep_latest_by`, each deletion leaves a tombstone, which supersedes the
// upserts of its key that are not later. Each function expects rows that `validate_keys` has
// accepted.
namespace drumlin {

/// Throws if the warehouse cannot evaluate `rules.delete_when` on rows that have `columns`.
void check_delete_condition(Session& session, const KeyRules& rules, const Columns& columns);

/// Like `check_delete_condition`, and also throws if a key of `rows` has both a deletion and an
/// upsert. Does nothing without `delete_when`.
void check_deletions(Session& session, const KeyRules& rules, const Relation& rows,
                     const Columns& columns);

/// Selects the upserts of `rows`, which are all of them without `delete_when`.
std::string render_upserts_query(const KeyRules& rules, const Relation& rows);

/// Calls `check_deletions`, and returns the upserts of `rows`.
StagedTable stage_upserts(Session& session, const KeyRules& rules, const StagedTable& rows,
                          const Columns& columns);

/// Adds a note that `row_count` rows were deletions.
void report_deletions(Notes& notes, std::int64_t row_count);

/// Replaces the tombstones of `table`, which was just built from `rows`.
void rebuild_tombstones(Session& session, const Relation& table, const KeyRules& rules,
                        const Relation& rows, const Columns& columns);

/// Deletes the stored rows of the deletions in `batch` and records their tombstones. Leaves in
/// `batch` only the upserts that no tombstone supersedes; the caller must write them before any
/// DDL.
RowCounts apply_deletions(NodeRun& run, const TableWriter& writer, const KeyRules& rules,
                          PreparedBatch& batch);

/// Counts the rows of `upserts` that a tombstone of `table` supersedes.
std::int64_t count_superseded_upserts(Session& session, const Relation& table,
                                      const KeyRules& rules, const Relation& upserts);

/// Prepares the tombstone table, which may be DDL, and returns the steps that record the deletions
/// of `rows` in it. Returns no steps if `rules` need no tombstones.
std::vector<Step> prepare_tombstone_steps(Session& session, const Relation& table,
                                          const KeyRules& rules, const Relation& rows);

}  // namespace drumlin

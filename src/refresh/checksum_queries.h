#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "adapter/change_detector.h"
#include "refresh/checksum.h"

namespace drumlin {

/// Returns the changes that would give an empty table the rows of `table`.
RowChanges get_all_rows(const StoredRelation& table);

/// Returns, for each of `column_sets` of `table`, the amount by which `changes` changes the
/// checksum. Sends at most one query.
std::vector<Checksum> sum_changes(Session& session, const StoredRelation& table,
                                  std::span<const Columns> column_sets, const RowChanges& changes);

/// Adds `changes` to `sums`, and returns the amount by which they change the checksum of `columns`.
/// `bucket` is a result of `ChangeDetector::render_bucket`.
Checksum add_changes_to_buckets(Session& session, const StoredRelation& table,
                                const Columns& columns, const std::string& bucket,
                                const RowChanges& changes, BucketSums& sums);

/// Whether `try_optional_queries` can keep the session's transaction usable after any error.
bool can_recover_from_error(const Session& session);

/// Calls `action`, whose queries are only an optimization. Returns false if one of them fails and
/// the session, with its transaction, can continue.
bool try_optional_queries(Session& session, const std::function<void()>& action);

}  // namespace drumlin

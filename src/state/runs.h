#pragma once

#include <optional>
#include <string_view>

#include "adapter/session.h"
#include "sql/row_counts.h"

// Which invocations wrote rows to an incremental model's table.
namespace drumlin {

/// `is_rebuild` means that the invocation replaced the table, instead of adding a batch to it.
void record_run(Session& session, const Relation& table, const Invocation& invocation,
                const RowCounts& counts, bool is_rebuild);

/// Parses the `detail` of a `run` record: JSON, or a text such as `2 inserted, 0 updated` from an
/// earlier release.
RowCounts parse_run_counts(std::string_view detail);

/// Whether the `detail` of a `run` record marks a rebuild. Earlier releases marked none.
bool is_rebuild_record(std::string_view detail);

/// Returns whether the invocation committed rows to `table`. Returns nullopt if so many later runs
/// are recorded that compaction may have deleted its record.
std::optional<bool> find_run_outcome(Session& session, const Relation& table,
                                     std::string_view invocation_id, Instant invocation_start);

}  // namespace drumlin

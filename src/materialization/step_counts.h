#pragma once

#include <span>

#include "materialization/table_writer.h"

namespace drumlin {

/// Counts the rows that `steps` would change in their common table, using only read queries.
/// Deletions must precede the other steps.
RowCounts count_step_changes(Session& session, std::span<const Step> steps);

/// Returns the result of `select count(*) from <from>`.
std::int64_t count_rows_from(Session& session, std::string_view from);

}  // namespace drumlin

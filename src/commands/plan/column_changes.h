#pragma once

#include <vector>

#include "commands/plan/node_prediction.h"
#include "planner/schema_change.h"
#include "sql/syntax.h"

namespace drumlin {

/// Predicts the column changes of an incremental run from the types in `diff`, without reading
/// values.
std::vector<ColumnChange> predict_incremental_column_changes(const Syntax& syntax,
                                                             const ColumnDiff& diff,
                                                             OnSchemaChange policy);

/// Predicts the column changes of replacing the table.
std::vector<ColumnChange> predict_rebuild_column_changes(const ColumnDiff& diff);

/// `columns` after the additions, drops and widenings in `changes`.
Columns apply_column_changes(const Syntax& syntax, Columns columns,
                             const std::vector<ColumnChange>& changes);

/// A query with `columns` and no rows.
std::string render_placeholder(const Syntax& syntax, const Columns& columns);

}  // namespace drumlin

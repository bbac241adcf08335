#pragma once

#include <memory>

#include "adapter/change_detector.h"

namespace drumlin {

/// Supports a transaction that inserts rows any number of times, after at most one step that
/// deletes, updates or merges. `table` must have no column named `rowid`.
std::unique_ptr<RowCapture> make_duckdb_row_capture(Session& session, const Relation& table);

}  // namespace drumlin

#pragma once

#include <memory>

#include "adapter/change_detector.h"
#include "adapters/duckdb/api.h"

namespace drumlin {

/// Call as soon as `database` is open. The result must outlive `database`. Returns null if it is
/// not a native DuckDB database.
std::unique_ptr<ChangeDetector> make_duckdb_change_detector(duckdb_database database);

}  // namespace drumlin

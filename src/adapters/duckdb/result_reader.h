#pragma once

#include <cstddef>

#include "adapter/connection.h"
#include "adapters/duckdb/api.h"

namespace drumlin {

/// Reads up to `max_rows` rows as the values that DuckDB's Python client returns. Column types are
/// exact for scalars. A nested type is reported only by its kind, such as `LIST` or `STRUCT`.
QueryResult read_result(duckdb_result& result, std::size_t max_rows);

}  // namespace drumlin

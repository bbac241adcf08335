#pragma once

#include <span>
#include <string>

#include "adapters/duckdb/api.h"
#include "sql/column.h"

// A hash of the exact values of a row. DuckDB's own `hash` is the same for 0.0 and -0.0, for the
// 128-bit integers 0 and -1, and for one month and 30 days, and may change between versions.
namespace drumlin {

/// Registers the function that `render_duckdb_row_hash` calls, for every connection of `database`.
void register_row_hash(duckdb_database database);

/// Returns a BIGINT expression. `columns` must not be empty.
std::string render_duckdb_row_hash(std::span<const Column> columns);

}  // namespace drumlin

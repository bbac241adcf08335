#pragma once

#include <memory>

#include "adapter/warehouse.h"

// The adapter of a DuckDB target with `dialect: snowflake`. It presents Snowflake to the project,
// and executes on DuckDB.
namespace drumlin {

const AdapterDescriptor& get_snowflake_on_duckdb_adapter();

/// Returns the executing dialect: DuckDB's SQL, with Snowflake's names and defaults.
const Dialect& get_snowflake_on_duckdb_dialect();

std::unique_ptr<Warehouse> make_snowflake_on_duckdb_warehouse(const Target& target);

}  // namespace drumlin

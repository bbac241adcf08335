#pragma once

#include <memory>

#include "adapter/warehouse.h"

namespace drumlin {

/// The storage version of new files, so that a dbt on DuckDB 1.5 can open them.
inline constexpr const char* duckdb_storage_version = "v1.5.0";

const AdapterDescriptor& get_duckdb_adapter();
const Dialect& get_duckdb_dialect();
const ValueCodec& get_duckdb_codec();

/// With no `path` among the target's settings, the database is in memory.
std::unique_ptr<Warehouse> make_duckdb_warehouse(const Target& target);

/// Like `make_duckdb_warehouse`, but the database is called `name` and not after its file.
std::unique_ptr<Warehouse> make_named_duckdb_warehouse(const Target& target, std::string name);

}  // namespace drumlin

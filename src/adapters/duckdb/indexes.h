#pragma once

#include <functional>
#include <string>
#include <vector>

#include "adapter/session.h"

// DuckDB will not replace a table that a foreign key refers to, nor change most columns of one that
// has an index.
namespace drumlin {

/// Each foreign key between two tables, in every attached database.
std::vector<ForeignKey> list_duckdb_foreign_keys(Session& session);

/// See `Warehouse::run_without_indexes`.
std::vector<std::string> run_without_duckdb_indexes(Session& session, const Relation& table,
                                                    const std::function<void()>& change);

}  // namespace drumlin

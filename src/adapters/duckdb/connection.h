#pragma once

#include <memory>

#include "adapter/connection.h"
#include "adapters/duckdb/api.h"

namespace drumlin {

std::unique_ptr<Connection> connect_to_duckdb(duckdb_database database);

}  // namespace drumlin

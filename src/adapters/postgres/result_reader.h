#pragma once

#include <cstddef>
#include <span>

#include "adapter/connection.h"
#include "adapters/postgres/api.h"

namespace drumlin {

/// Converts the first `row_count` rows in the `chunks` of one statement's result to the values that
/// psycopg2 returns. The columns have no types.
QueryResult read_result(std::span<const PqHandle<PGresult>> chunks, std::size_t row_count);

}  // namespace drumlin

#pragma once

#include <cstdint>

namespace drumlin::maintenance {

struct TableSizes {
  std::int64_t input_row_count = 0;  ///< Of all base tables.
  std::int64_t stored_row_count = 0;
};

/// Whether recomputing `affected_share` of a table, from 0 to 1, costs less than rebuilding it.
bool is_maintenance_cheaper(const TableSizes& sizes, double affected_share);

}  // namespace drumlin::maintenance

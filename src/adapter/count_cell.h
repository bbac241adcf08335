#pragma once

#include <cstdint>

#include "value/value.h"

namespace drumlin {

/// Converts `cell`, a count or a sum of counts of any numeric type, to an integer. Null is 0.
inline std::int64_t read_count_cell(const Value& cell) {
  return cell.has_value() ? static_cast<std::int64_t>(cell.as_float()) : 0;
}

}  // namespace drumlin

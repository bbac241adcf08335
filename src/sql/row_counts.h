#pragma once

#include <cstdint>
#include <string>

#include "value/value.h"

namespace drumlin {

/// The numbers of rows that a batch changed in its table.
struct RowCounts {
  std::int64_t inserted = 0;
  std::int64_t updated = 0;
  std::int64_t deleted = 0;

  RowCounts& operator+=(const RowCounts& other);
  /// `4179 inserted, 0 updated`.
  std::string to_string() const;
  /// The form in run_results.json and in `run` records.
  Dict to_dict() const;
};

}  // namespace drumlin

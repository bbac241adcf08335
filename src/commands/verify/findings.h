#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace drumlin {

/// The result of `verify` for one table.
struct VerifyResult {
  std::string summary;
  std::vector<std::string> details;
  std::int64_t error_count = 0;  ///< The errors that remain after any repair.
  bool equals_rebuild = false;   ///< In every row and every column.
};

/// How many keys or rows of each kind are shown.
inline constexpr int sample_size = 10;

}  // namespace drumlin

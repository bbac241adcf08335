#pragma once

#include <cstddef>

// Size limits for values. An operation that would exceed a limit is rejected before it is
// attempted.
namespace drumlin {

inline constexpr std::size_t max_text_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_items = 10'000'000;
inline constexpr std::size_t max_integer_bits = 100'000;
inline constexpr int max_value_depth = 500;

/// Each throws an Error if `copies` times `bytes` or `count` exceeds the limit.
void check_text_size(std::size_t bytes, std::size_t copies = 1);
void check_item_count(std::size_t count, std::size_t copies = 1);

/// Limits the depth of a recursive traversal to `max_value_depth`, so that a cyclic value throws an
/// Error. Create one for each level.
class DepthGuard {
 public:
  DepthGuard();
  DepthGuard(const DepthGuard&) = delete;
  DepthGuard& operator=(const DepthGuard&) = delete;
  ~DepthGuard();
};

}  // namespace drumlin

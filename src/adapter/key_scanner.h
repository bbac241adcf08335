#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace drumlin {

/// Streams keys to this process. Implement it only if that is much cheaper than `execute_sql`.
class KeyScanner {
 public:
  virtual ~KeyScanner() = default;

  /// Streams the result of `query`, one non-null unsigned 64-bit column, in any order. Returns true
  /// only if `consume` received each row exactly once.
  virtual bool scan_integers(
      std::string_view query,
      const std::function<void(std::span<const std::uint64_t>)>& consume) = 0;
};

}  // namespace drumlin

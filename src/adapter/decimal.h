#pragma once

#include <fmt/format.h>

#include <string>

namespace drumlin {

/// `-1.50` for -150 at scale 2.
inline std::string format_scaled_decimal(__int128 unscaled, std::size_t scale) {
  std::string digits = fmt::format("{:0{}}", unscaled < 0 ? -unscaled : unscaled, scale + 1);
  if (scale > 0) {
    digits.insert(digits.size() - scale, 1, '.');
  }
  return (unscaled < 0 ? "-" : "") + digits;
}

}  // namespace drumlin

#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin {

/// A semantic version. The dash before a prerelease is optional, as in `1.0.0rc1`.
struct Version {
  std::array<std::uint64_t, 3> numbers{};
  std::vector<std::string> prerelease;

  static std::optional<Version> from_string(std::string_view text);

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const = default;
};

/// A version constraint such as `>=1.0.0` or `<2.0.0`. Without a comparison operator, it requires
/// an exact match.
struct VersionBound {
  std::string comparison;
  Version version;

  static std::optional<VersionBound> from_string(std::string_view text);

  /// `<2.0.0` does not match the prereleases of 2.0.0.
  bool matches_version(const Version& candidate) const;
};

}  // namespace drumlin

#include "packages/version.h"

#include <gtest/gtest.h>

namespace drumlin {
namespace {

bool satisfies_bound(std::string_view bound, std::string_view version) {
  return VersionBound::from_string(bound).value().matches_version(
      Version::from_string(version).value());
}

TEST(Version, OrdersBySemanticVersionPrecedence) {
  const std::vector<std::string_view> ascending = {
      "0.9.10",        "1.0.0-1",  "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.11",
      "1.0.0-alpha.b", "1.0.0rc1", "1.0.0",       "1.2.0+build",   "1.10.0"};
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j) {
      EXPECT_EQ(
          Version::from_string(ascending[i]).value() <=> Version::from_string(ascending[j]).value(),
          i <=> j)
          << ascending[i] << " " << ascending[j];
    }
  }
}

TEST(Version, BoundsMatchExpectedVersions) {
  EXPECT_TRUE(satisfies_bound("1.2.3", "1.2.3"));
  EXPECT_TRUE(satisfies_bound(">=1.2.3", "1.2.3"));
  EXPECT_TRUE(satisfies_bound("<=1.2.3", "1.2.3-b1"));
  EXPECT_FALSE(satisfies_bound("=1.2.3", "1.2.4"));
  EXPECT_FALSE(satisfies_bound(">1.2.3", "1.2.3"));
  EXPECT_FALSE(satisfies_bound("<2.0.0", "2.0.0-b1"));
  for (const char* text : {"1.2", "v1.2.3", "~1.2.3", "1.2.3.4", ">=1.0.0,<2.0.0", "1.2.3-", ""}) {
    EXPECT_FALSE(VersionBound::from_string(text)) << text;
  }
}

}  // namespace
}  // namespace drumlin

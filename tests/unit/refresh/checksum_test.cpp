#include "refresh/checksum.h"

#include <gtest/gtest.h>

#include <random>

namespace drumlin {
namespace {

TEST(Checksum, ParsesSumsOfAnySizeModulo64Bits) {
  EXPECT_EQ(parse_hash_sum("18446744073709551621"), 5U);
  EXPECT_EQ(parse_hash_sum("-1"), ~std::uint64_t{0});
  EXPECT_EQ(parse_hash_sum("-36893488147419103232"), 0U);
}

TEST(Checksum, ParsesOnlyItsOwnFormat) {
  const Checksum checksum{.row_count = 12, .hash_sum = 0xfedcba9876543210U};
  EXPECT_EQ(parse_checksum(format_checksum(checksum)), checksum);
  for (const char* text : {"", "12", "12:", "12:f", "x:fedcba9876543210"}) {
    EXPECT_EQ(parse_checksum(text), std::nullopt) << text;
  }
}

TEST(BucketSums, SurviveTheirTextWhichNeedsNoEscaping) {
  std::mt19937_64 random(1);
  BucketSums sums(256);
  for (std::uint64_t& sum : sums) {
    sum = random() % 3 == 0 ? 0 : random();
  }
  const std::string text = format_bucket_sums(sums);
  EXPECT_EQ(text.find_first_of("'\\"), std::string::npos);
  EXPECT_EQ(parse_bucket_sums(text), sums);
  EXPECT_EQ(parse_bucket_sums(text + "-"), std::nullopt);
  EXPECT_EQ(parse_bucket_sums(text + "a"), std::nullopt);
}

}  // namespace
}  // namespace drumlin

#include "testing/integer_sets.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <utility>
#include <vector>

namespace drumlin {
namespace {

using Numbers = std::vector<std::uint64_t>;

IntegerScan make_scan(const Numbers& numbers, int* scan_count = nullptr) {
  return [&numbers, scan_count](const IntegerConsumer& consume) {
    if (scan_count != nullptr) {
      ++*scan_count;
    }
    for (std::size_t start = 0; start < numbers.size(); start += 100) {
      consume(
          std::span(numbers).subspan(start, std::min<std::size_t>(100, numbers.size() - start)));
    }
    return true;
  };
}

Numbers generate_random_numbers(std::mt19937_64& random, std::size_t count) {
  Numbers numbers(count);
  std::ranges::generate(numbers, std::ref(random));
  return numbers;
}

std::uint64_t make_tagged_key(std::int64_t key, KeyTag tag) {
  return (static_cast<std::uint64_t>(key) << key_tag_bits) | std::to_underlying(tag);
}

TEST(AllHashesDiffer, FindsOneRepeatWhereverItIsAndHoweverManyPassesItTakes) {
  std::mt19937_64 random(1);
  for (int iteration = 0; iteration < 200; ++iteration) {
    Numbers hashes = generate_random_numbers(random, 1 + (random() % 3000));
    const std::size_t max_buffered_count = 200 + (random() % 4000);
    EXPECT_TRUE(prove_hashes_distinct(make_scan(hashes), max_buffered_count));
    hashes.push_back(hashes[random() % hashes.size()]);
    std::ranges::shuffle(hashes, random);
    EXPECT_FALSE(prove_hashes_distinct(make_scan(hashes), max_buffered_count));
  }
}

TEST(AllHashesDiffer, ScansAgainOnlyWhenMemoryIsShort) {
  std::mt19937_64 random(2);
  const Numbers hashes = generate_random_numbers(random, 10000);
  int scan_count = 0;
  EXPECT_TRUE(prove_hashes_distinct(make_scan(hashes, &scan_count), 10000));
  EXPECT_EQ(scan_count, 1);
  scan_count = 0;
  EXPECT_TRUE(prove_hashes_distinct(make_scan(hashes, &scan_count), 3000));
  EXPECT_EQ(scan_count, 4);
}

TEST(AllHashesDiffer, TakesNoNumberForAVacantSlot) {
  for (const std::uint64_t number : {std::uint64_t{0}, ~std::uint64_t{0}}) {
    EXPECT_FALSE(prove_hashes_distinct(make_scan({number ^ 1, number, number}), 10));
    EXPECT_TRUE(prove_hashes_distinct(make_scan({number ^ 1, number, ~number}), 10));
  }
}

TEST(AllHashesDiffer, ProvesNothingWithoutAScanOrWhenOnePartitionIsTooLarge) {
  EXPECT_FALSE(prove_hashes_distinct([](const IntegerConsumer&) { return false; }, 10));
  EXPECT_FALSE(prove_hashes_distinct(make_scan({1, 2, 3}), 2));
}

TEST(AllChildrenHaveParents, AgreesWithSets) {
  std::mt19937_64 random(3);
  int proof_count = 0;
  for (int iteration = 0; iteration < 300; ++iteration) {
    const std::int64_t range = std::int64_t{4} << (random() % 20);
    const auto generate_key = [&] {
      return static_cast<std::int64_t>(random() % range) - (range / 2);
    };
    std::set<std::int64_t> parents;
    Numbers keys;
    for (int i = 0; i < 50; ++i) {
      const std::int64_t key = generate_key();
      parents.insert(key);
      keys.push_back(make_tagged_key(key, KeyTag::Parent));
      keys.push_back(make_tagged_key(key, KeyTag::Child));
    }
    const std::int64_t extra_child = generate_key();
    keys.push_back(make_tagged_key(extra_child, KeyTag::Child));
    std::ranges::shuffle(keys, random);
    const bool proved = prove_referential_integrity(make_scan(keys), 1 << 20);
    EXPECT_EQ(proved, parents.contains(extra_child));
    proof_count += proved ? 1 : 0;
  }
  EXPECT_GT(proof_count, 30);
}

TEST(AllChildrenHaveParents, GivesUpOnUnusableOrScatteredKeysAndWithNoChildren) {
  Numbers keys{make_tagged_key(1, KeyTag::Parent)};
  EXPECT_FALSE(prove_referential_integrity(make_scan(keys), 1 << 20));
  keys.insert(keys.end(),
              {make_tagged_key(1, KeyTag::Child), make_tagged_key(1 << 20, KeyTag::Parent)});
  EXPECT_TRUE(prove_referential_integrity(make_scan(keys), 1 << 20));
  EXPECT_FALSE(prove_referential_integrity(make_scan(keys), 1024));
  keys.push_back(make_tagged_key(0, KeyTag::Unusable));
  EXPECT_FALSE(prove_referential_integrity(make_scan(keys), 1 << 20));
}

}  // namespace
}  // namespace drumlin

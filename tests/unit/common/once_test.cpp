#include "common/once.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>

#include "common/parallel.h"

namespace drumlin {
namespace {

TEST(OnceMap, ComputesEachKeyOnceAcrossThreads) {
  OnceMap<int, int> squares;
  std::atomic<int> call_count = 0;
  run_workers(8, [&](std::size_t /*index*/) {
    for (int key = 0; key < 100; ++key) {
      const auto compute_square = [&] {
        ++call_count;
        return key * key;
      };
      EXPECT_EQ(squares[key].get_or_compute(compute_square), key * key);
    }
  });
  EXPECT_EQ(call_count, 100);
}

TEST(OnceCell, StaysEmptyAfterLookupOrFailure) {
  OnceCell<int> cell;
  EXPECT_THROW(cell.get_or_compute([]() -> int { throw std::runtime_error("failed"); }),
               std::runtime_error);
  EXPECT_EQ(cell.find_value(), nullptr);
  EXPECT_EQ(cell.get_or_compute([] { return 7; }), 7);
  EXPECT_EQ(*cell.find_value(), 7);
}

TEST(OnceMap, ComputationMayReadAnotherKey) {
  OnceMap<int, int> values;
  EXPECT_EQ(
      values[1].get_or_compute([&] { return values[2].get_or_compute([] { return 2; }) + 1; }), 3);
}

}  // namespace
}  // namespace drumlin

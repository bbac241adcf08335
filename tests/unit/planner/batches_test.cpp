#include "planner/batches.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace drumlin {
namespace {

Instant make_march_instant(int day, int hour = 0) {
  return parse_instant("2026-02-28").value() + std::chrono::days(day) + std::chrono::hours(hour);
}

/// Returns the days of March that a run on the 20th processes.
std::string format_due_days(const std::vector<TimeWindow>& loaded_intervals, int lookback) {
  IntervalSet coverage;
  for (const TimeWindow& span : loaded_intervals) {
    coverage.add_interval(span);
  }
  std::string days;
  for (const TimeWindow& batch :
       find_due_batches({.begin = make_march_instant(1), .lookback = lookback}, coverage,
                        make_march_instant(20, 6))) {
    days += format_batch_label(batch.start, BatchSize::Day).substr(8) + " ";
  }
  return days;
}

TEST(DueBatches, AreDbtsWhenNothingWasMissed) {
  EXPECT_EQ(format_due_days({{make_march_instant(0), make_march_instant(19, 6)}}, 1), "19 20 ");
  EXPECT_EQ(format_due_days({{make_march_instant(0), make_march_instant(19, 6)}}, 3),
            "17 18 19 20 ");
}

TEST(DueBatches, FinishABatchThatWasReadBeforeItEnded) {
  EXPECT_EQ(format_due_days({{make_march_instant(0), make_march_instant(19, 6)}}, 0), "19 20 ");
}

TEST(DueBatches, IncludeWhatTheMissedRunsWouldHaveLookedBackOn) {
  EXPECT_EQ(format_due_days({{make_march_instant(0), make_march_instant(16, 6)}}, 2),
            "15 16 17 18 19 20 ");
}

TEST(DueBatches, FillAHoleAndLeaveTheRest) {
  EXPECT_EQ(format_due_days({{make_march_instant(0), make_march_instant(5)},
                             {make_march_instant(6), make_march_instant(19, 6)}},
                            1),
            "05 19 20 ");
}

TEST(Batches, FollowTheCalendar) {
  const auto months =
      split_into_batches({make_march_instant(-1), make_march_instant(32)}, BatchSize::Month);
  ASSERT_EQ(months.size(), 2);
  EXPECT_EQ(months[1], (TimeWindow{make_march_instant(1), make_march_instant(32)}));
}

TEST(IntervalSet, AgreesWithASetOfDays) {
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  IntervalSet coverage;
  std::bitset<30> expected;
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const auto start = static_cast<int>(random() % 24);
    const int end = start + static_cast<int>(random() % 6);
    const bool is_addition = random() % 2 == 0;
    is_addition ? coverage.add_interval({make_march_instant(start), make_march_instant(end)})
                : coverage.remove_interval({make_march_instant(start), make_march_instant(end)});
    for (int day = start; day < end; ++day) {
      expected[day] = is_addition;
    }
    std::bitset<30> actual;
    for (const TimeWindow& span : coverage.get_intervals()) {
      for (int day = 0; day < 30; ++day) {
        actual[day] = actual[day] ||
                      (span.start <= make_march_instant(day) && make_march_instant(day) < span.end);
      }
    }
    ASSERT_EQ(actual, expected);
    ASSERT_EQ(coverage.get_intervals().size(), (expected & ~(expected << 1)).count());
  }
}

}  // namespace
}  // namespace drumlin

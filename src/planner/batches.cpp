#include "planner/batches.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/error.h"

namespace drumlin {
namespace {

/// Over a century of hourly batches. A larger count indicates a mistyped date.
constexpr std::size_t max_batches = 1'000'000;

}  // namespace

Instant get_batch_start(Instant instant, BatchSize size, int offset) {
  using namespace std::chrono;
  const year_month_day date(floor<days>(instant));
  switch (size) {
    case BatchSize::Hour:
      return floor<hours>(instant) + hours(offset);
    case BatchSize::Day:
      return sys_days(date) + days(offset);
    case BatchSize::Month:
      return sys_days((date.year() / date.month() + months(offset)) / 1);
    case BatchSize::Year:
      return sys_days((date.year() + years(offset)) / January / 1);
  }
  std::unreachable();
}

Instant get_batch_ceiling(Instant instant, BatchSize size) {
  return get_batch_start(instant, size) == instant ? instant : get_batch_start(instant, size, 1);
}

std::string format_batch_label(Instant start, BatchSize size) {
  constexpr std::array<std::size_t, 4> lengths = {13, 10, 7, 4};
  return format_iso_timestamp(start).substr(0, lengths.at(std::to_underlying(size)));
}

std::vector<TimeWindow> split_into_batches(TimeWindow span, BatchSize size) {
  std::vector<TimeWindow> batches;
  for (Instant start = get_batch_start(span.start, size); start < span.end;
       start = batches.back().end) {
    if (batches.size() == max_batches) {
      throw Error(fmt::format("more than {} batches lie between {} and {}", max_batches,
                              format_sql_timestamp(span.start), format_sql_timestamp(span.end)))
          .with_hint("check begin, or choose a larger batch_size");
    }
    batches.push_back({.start = start, .end = get_batch_start(start, size, 1)});
  }
  return batches;
}

void IntervalSet::add_interval(TimeWindow span) {
  if (span.start >= span.end) {
    return;
  }
  const auto first = std::ranges::lower_bound(intervals_, span.start, {}, &TimeWindow::end);
  const auto last = std::ranges::upper_bound(intervals_, span.end, {}, &TimeWindow::start);
  if (first != last) {
    span = {.start = std::min(span.start, first->start),
            .end = std::max(span.end, std::prev(last)->end)};
  }
  intervals_.insert(intervals_.erase(first, last), span);
}

void IntervalSet::remove_interval(TimeWindow span) {
  if (span.start >= span.end) {
    return;
  }
  for (const TimeWindow& kept : std::exchange(intervals_, {})) {
    add_interval({.start = kept.start, .end = std::min(kept.end, span.start)});
    add_interval({.start = std::max(kept.start, span.end), .end = kept.end});
  }
}

std::vector<TimeWindow> find_due_batches(const BatchSettings& settings,
                                         const IntervalSet& loaded_intervals, Instant now) {
  const BatchSize size = settings.size;
  const Instant first = get_batch_start(settings.begin, size);
  const Instant end = get_batch_start(now, size, 1);

  IntervalSet due;
  due.add_interval({.start = first, .end = end});
  for (const TimeWindow& loaded : loaded_intervals.get_intervals()) {
    due.remove_interval(loaded);
  }
  if (!loaded_intervals.get_intervals().empty()) {
    const Instant resumed =
        get_batch_start(std::min(loaded_intervals.get_intervals().back().end, now), size,
                        std::min(0, 1 - settings.lookback));
    due.add_interval({.start = std::max(first, resumed), .end = end});
  }
  due.add_interval({.start = get_batch_start(now, size, -settings.lookback), .end = end});

  std::vector<TimeWindow> batches;
  for (const TimeWindow& span : due.get_intervals()) {
    const Instant start = batches.empty() ? span.start : std::max(span.start, batches.back().end);
    if (start < span.end) {
      batches.append_range(split_into_batches({.start = start, .end = span.end}, size));
    }
  }
  return batches;
}

}  // namespace drumlin

#include "cli/time_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "common/error.h"
#include "common/text.h"

namespace drumlin {
namespace {

Instant parse_time_flag(const Value& raw_value, std::string_view origin) {
  const std::optional<Instant> instant = parse_instant(raw_value.to_str());
  if (!instant) {
    throw Error(fmt::format("Invalid value for {}: '{}' is not a time", origin, raw_value.to_str()))
        .with_hint("write it as 2026-03-01 or '2026-03-01 08:00:00'");
  }
  return *instant;
}

/// Subtracts `month_count` months, keeping the time of day and clamping to the month's last day.
Instant subtract_months(Instant instant, int month_count) {
  using namespace std::chrono;
  const sys_days day = floor<days>(instant);
  const year_month_day date = year_month_day(day) - months(month_count);
  return (date.ok() ? sys_days(date) : sys_days(date.year() / date.month() / last)) +
         (instant - day);
}

TimeWindow parse_relative_window(const std::string& text, Instant end) {
  const std::vector<std::string> words = split_string(to_lower(trim_whitespace(text)), " ");
  if (words.size() == 2) {
    const auto count = static_cast<int>(
        Flag{.kind = FlagKind::Integer}.parse_value(words[0], "--sample").as_int());
    const auto is_unit = [&](const std::string& unit) {
      return words[1] == unit || words[1] == unit + "s";
    };
    constexpr int max_count = 100'000;
    if (count > 0 && count <= max_count && (is_unit("hour") || is_unit("day"))) {
      return {.start = end - std::chrono::hours(is_unit("day") ? count * 24 : count), .end = end};
    }
    if (count > 0 && count <= max_count / 100 && (is_unit("month") || is_unit("year"))) {
      return {.start = subtract_months(end, is_unit("year") ? count * 12 : count), .end = end};
    }
  }
  throw Error(fmt::format("Invalid value for --sample: '{}'", text))
      .with_hint(
          "give a number of hours, days, months or years, as in '3 days', or "
          "'{start: 2026-03-01, end: 2026-03-08}'");
}

TimeWindow parse_sample_window(const Value& raw_value, Instant current_time) {
  if (raw_value.is_string() && !trim_whitespace(raw_value.as_string()).starts_with('{')) {
    return parse_relative_window(raw_value.as_string(), current_time);
  }
  const Value bounds = Flag{.kind = FlagKind::Mapping}.parse_value(raw_value, "--sample");
  return {.start = parse_time_flag(bounds["start"], "the start of --sample"),
          .end = parse_time_flag(bounds["end"], "the end of --sample")};
}

}  // namespace

void read_time_flags(const Options& options, Invocation& invocation) {
  const Value& start = options.get_value("event_time_start");
  const Value& end = options.get_value("event_time_end");
  if (start.has_value() != end.has_value()) {
    throw Error("--event-time-start and --event-time-end must be given together");
  }
  if (start.has_value()) {
    invocation.event_time_start = parse_time_flag(start, "--event-time-start");
    invocation.event_time_end = parse_time_flag(end, "--event-time-end");
    if (invocation.event_time_start >= invocation.event_time_end) {
      throw Error("--event-time-start must be earlier than --event-time-end");
    }
  }
  if (const Value& sample = options.get_value("sample"); sample.has_value()) {
    const TimeWindow window = parse_sample_window(sample, invocation.started_at);
    invocation.sample = window;
    // Recorded as absolute bounds, so that `retry` reads the same rows.
    invocation.arguments.set_value("sample", Dict{{"start", format_iso_timestamp(window.start)},
                                                  {"end", format_iso_timestamp(window.end)}});
  }
}

}  // namespace drumlin

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace drumlin {

/// A point in time in UTC, with microsecond precision.
using Instant = std::chrono::sys_time<std::chrono::microseconds>;

Instant get_current_time();

/// Returns the format that artifacts use: `2026-03-01T08:00:00.000000Z`.
std::string format_iso_timestamp(Instant instant);

/// Returns SQL's format, `2026-03-01 08:00:00`, with fractional seconds only if they are not zero.
std::string format_sql_timestamp(Instant instant);

/// Parses an ISO 8601 date with an optional time and offset. The default offset is UTC.
std::optional<Instant> parse_instant(std::string_view text);

/// The half-open event time interval [start, end).
struct TimeWindow {
  Instant start;
  Instant end;

  bool operator==(const TimeWindow&) const = default;
};

}  // namespace drumlin

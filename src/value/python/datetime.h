#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/time.h"
#include "value/object.h"

// Declarations shared by the `datetime` and `pytz` modules.
namespace drumlin {

using Duration = std::chrono::microseconds;

/// Each throws an Error that names the field that is out of range.
std::chrono::sys_days make_checked_day(std::int64_t year, std::int64_t month, std::int64_t day);
Duration make_checked_time_of_day(std::int64_t hour, std::int64_t minute, std::int64_t second,
                                  std::int64_t microsecond);

/// Converts an ISO `year`, `week` and `weekday` to a day.
std::chrono::sys_days make_iso_calendar_day(std::int64_t year, std::int64_t week,
                                            std::int64_t weekday);

/// A `tzinfo`. As in pytz, each object has one offset, so a zone with daylight saving time has an
/// object for each offset.
class TimeZone : public Object {
 public:
  Duration offset{};
  std::optional<Duration> dst_offset;
  std::optional<std::string> abbreviation;

  /// Returns the TimeZone object that is in effect at `instant`.
  virtual Value resolve_for_instant(Instant /*instant*/) { return Value(this); }
  /// Returns the TimeZone object that is in effect at the local time `wall_clock`. `is_dst`
  /// resolves a nonexistent or ambiguous time; if `is_dst` is none, such a time throws an Error.
  virtual Value resolve_for_wall_clock(Instant /*wall_clock*/, const Value& /*is_dst*/) {
    return Value(this);
  }
  /// Returns the result of `utcoffset`, `dst` or `tzname`; undefined for any other `property_name`.
  Value get_zone_property(std::string_view property_name) const;
  Value get_attribute(std::string_view name) override;
};

/// A `datetime.timezone`.
Value make_timezone(Duration offset, std::optional<std::string> name = std::nullopt);
/// `pytz.utc`.
Value get_utc_zone();
/// Returns the system time zone at `instant`, as a `datetime.timezone`.
Value get_local_zone(Instant instant);

/// A wall-clock date and time, with an optional time zone.
struct WallTime {
  Instant wall_clock;
  Value tzinfo = Value::make_none();

  /// Null for a naive time.
  TimeZone* get_zone() const { return tzinfo.get_if<TimeZone>(); }
  /// Converts to an Instant, treating a naive time as UTC.
  Instant to_utc_instant() const {
    return get_zone() != nullptr ? wall_clock - get_zone()->offset : wall_clock;
  }
  /// Converts to an Instant, treating a naive time as being in the system time zone.
  Instant to_system_instant() const;
};

/// The calendar and clock fields of a WallTime.
struct CivilFields {
  explicit CivilFields(Instant wall_clock);

  int year, month, day, hour, minute, second, microsecond;
  int weekday;      ///< Monday is 0.
  int day_of_year;  ///< From 1.
  int iso_year, iso_week;
};

Value make_zoned_datetime(Instant wall_clock, Value tzinfo);
/// Returns `instant` as a `datetime` in the zone `tzinfo`.
Value make_datetime_in_zone(Instant instant, const Value& tzinfo);
/// Returns the WallTime of a `datetime`. Throws an Error for any other `value`.
const WallTime& as_datetime(const Value& value);
std::optional<Duration> to_duration(const Value& value);
/// A `timedelta`, or none.
Value make_timedelta_or_none(std::optional<Duration> duration);

/// `+01:00`, with seconds only if there are any.
std::string format_offset(Duration offset, std::string_view separator = ":");
std::string format_wall_time(const WallTime& time, std::string_view format);
WallTime parse_wall_time(std::string_view text, std::string_view format);

/// A `date`, a `time` or a `datetime`. A time is stored with the date 1900-01-01, and a date with
/// the time midnight.
enum class TimeKind : std::uint8_t { Date, Time, DateTime };
Value make_time_value(TimeKind kind, WallTime time);
/// Returns null unless `value` is of type `kind`. A datetime also counts as a date.
const WallTime* find_wall_time(const Value& value, TimeKind kind);
/// Builds a value of type `kind` from constructor `arguments`. Omitted fields come from `base` if
/// it is not null.
Value build_time_value(TimeKind kind, const Arguments& arguments, const WallTime* base = nullptr);
Duration get_time_of_day(Instant wall_clock);
inline constexpr std::chrono::sys_days time_base_date = std::chrono::year(1900) / 1 / 1;

/// A class: a constructor with attributes.
Value make_class(std::string_view name, std::function<Value(const Arguments&)> construct,
                 Dict attributes = {});
Value make_timedelta_class();
Value make_timezone_class();

}  // namespace drumlin

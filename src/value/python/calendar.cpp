#include "common/iso8601.h"
#include "value/python/datetime.h"
#include "value/python/errors.h"

namespace drumlin {
namespace {

namespace chrono = std::chrono;

void check_range(std::string_view name, std::int64_t value, int min_value, int max_value) {
  if (value < min_value || value > max_value) {
    throw_error("{} must be in {}..{}, not {}", name, min_value, max_value, value);
  }
}

int count_days_into_year(chrono::sys_days day) {
  return static_cast<int>(
      (day - chrono::sys_days(chrono::year_month_day(day).year() / 1 / 1)).count());
}

}  // namespace

chrono::sys_days make_checked_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  check_range("year", year, 1, 9999);
  check_range("month", month, 1, 12);
  const auto found = make_civil_date(year, month, day);
  if (!found) {
    throw_error("day is out of range for month: {:04}-{:02}-{:02}", year, month, day);
  }
  return *found;
}

Duration make_checked_time_of_day(std::int64_t hour, std::int64_t minute, std::int64_t second,
                                  std::int64_t microsecond) {
  check_range("hour", hour, 0, 23);
  check_range("minute", minute, 0, 59);
  check_range("second", second, 0, 59);
  check_range("microsecond", microsecond, 0, 999'999);
  return chrono::seconds((hour * 60 + minute) * 60 + second) + Duration(microsecond);
}

chrono::sys_days make_iso_calendar_day(std::int64_t year, std::int64_t week, std::int64_t weekday) {
  check_range("week", week, 1, CivilFields(make_checked_day(year, 12, 28)).iso_week);
  check_range("weekday", weekday, 1, 7);
  const chrono::sys_days in_first_week = make_checked_day(year, 1, 4);
  return in_first_week +
         chrono::days((week - 1) * 7 + weekday - 1 - CivilFields(in_first_week).weekday);
}

Duration get_time_of_day(Instant wall_clock) {
  return wall_clock - chrono::floor<chrono::days>(wall_clock);
}

CivilFields::CivilFields(Instant wall_clock) {
  const auto today = chrono::floor<chrono::days>(wall_clock);
  const chrono::year_month_day date(today);
  const chrono::hh_mm_ss clock(wall_clock - today);
  year = static_cast<int>(date.year());
  month = static_cast<int>(static_cast<unsigned>(date.month()));
  day = static_cast<int>(static_cast<unsigned>(date.day()));
  hour = static_cast<int>(clock.hours().count());
  minute = static_cast<int>(clock.minutes().count());
  second = static_cast<int>(clock.seconds().count());
  microsecond = static_cast<int>(clock.subseconds().count());
  weekday = static_cast<int>(chrono::weekday(today).iso_encoding()) - 1;
  day_of_year = count_days_into_year(today) + 1;
  // A week belongs to the year of its Thursday.
  const chrono::sys_days thursday = today + chrono::days(3 - weekday);
  iso_year = static_cast<int>(chrono::year_month_day(thursday).year());
  iso_week = count_days_into_year(thursday) / 7 + 1;
}

Instant WallTime::to_system_instant() const {
  if (get_zone() != nullptr) {
    return to_utc_instant();
  }
  const auto get_offset_at = [](Instant instant) {
    return get_local_zone(instant).get_if<TimeZone>()->offset;
  };
  // If the wall-clock time is ambiguous or skipped at an offset transition, Python uses the offset
  // from before the transition.
  const Duration before = get_offset_at(wall_clock - chrono::days(1));
  const Duration after = get_offset_at(wall_clock - before);
  return wall_clock - (get_offset_at(wall_clock - after) == after ? after : before);
}

}  // namespace drumlin

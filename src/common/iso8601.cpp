#include "common/iso8601.h"

namespace drumlin {

namespace chrono = std::chrono;

std::optional<chrono::sys_days> make_civil_date(long long year, long long month, long long day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) {
    return std::nullopt;
  }
  const chrono::year_month_day date =
      chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  return date.ok() ? std::optional(chrono::sys_days(date)) : std::nullopt;
}

std::optional<chrono::sys_days> read_iso_date(TextCursor& cursor) {
  const auto year = cursor.read_integer(4, 4);
  const bool has_separator = cursor.consume_prefix("-");
  const auto month = cursor.read_integer(2, 2);
  const bool has_consistent_separators = cursor.consume_prefix("-") == has_separator;
  const auto day = cursor.read_integer(2, 2);
  return year && month && day && has_consistent_separators ? make_civil_date(*year, *month, *day)
                                                           : std::nullopt;
}

std::optional<chrono::microseconds> read_iso_time(TextCursor& cursor) {
  const auto hour = cursor.read_integer(2, 2);
  if (!hour || *hour > 23) {
    return std::nullopt;
  }
  chrono::microseconds duration = chrono::hours(*hour);
  const bool has_separator = cursor.peek_char() == ':';
  for (const chrono::seconds unit : {chrono::seconds(60), chrono::seconds(1)}) {
    if (has_separator ? !cursor.consume_prefix(":") : !cursor.is_at_digit()) {
      return duration;
    }
    const auto count = cursor.read_integer(2, 2);
    if (!count || *count > 59) {
      return std::nullopt;
    }
    duration += unit * *count;
  }
  if (cursor.consume_one_of(".,") != '\0') {
    if (!cursor.is_at_digit()) {
      return std::nullopt;
    }
    duration += chrono::microseconds(cursor.read_fraction_microseconds());
  }
  return duration;
}

std::optional<chrono::microseconds> read_iso_offset(TextCursor& cursor) {
  if (cursor.consume_prefix("Z")) {
    return chrono::microseconds(0);
  }
  const char sign = cursor.consume_one_of("+-");
  const auto duration = sign != '\0' ? read_iso_time(cursor) : std::nullopt;
  return duration && sign == '-' ? -*duration : duration;
}

}  // namespace drumlin

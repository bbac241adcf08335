#include "common/time.h"

#include <fmt/format.h>

#include "common/deterministic_render.h"
#include "common/iso8601.h"
#include "common/text.h"

namespace drumlin {
namespace {

namespace chrono = std::chrono;

std::string format_instant(Instant instant, char separator, bool always_include_fraction) {
  const auto day = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss time_of_day(instant - day);
  std::string text = fmt::format(
      "{:04}-{:02}-{:02}{}{:02}:{:02}:{:02}", static_cast<int>(date.year()),
      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), separator,
      time_of_day.hours().count(), time_of_day.minutes().count(), time_of_day.seconds().count());
  if (always_include_fraction || time_of_day.subseconds().count() != 0) {
    text += fmt::format(".{:06}", time_of_day.subseconds().count());
  }
  return text;
}

}  // namespace

Instant get_current_time() {
  const ScopedDeterministicRender* render_scope = ScopedDeterministicRender::get_current_scope();
  return render_scope != nullptr ? render_scope->get_fixed_time()
                                 : chrono::floor<chrono::microseconds>(chrono::system_clock::now());
}

std::string format_iso_timestamp(Instant instant) {
  return format_instant(instant, 'T', true) + 'Z';
}

std::string format_sql_timestamp(Instant instant) { return format_instant(instant, ' ', false); }

std::optional<Instant> parse_instant(std::string_view text) {
  TextCursor cursor(trim_whitespace(text));
  const auto day = read_iso_date(cursor);
  if (!day || cursor.is_at_end()) {
    return day;
  }
  const auto time_of_day =
      cursor.consume_one_of("Tt ") != '\0' ? read_iso_time(cursor) : std::nullopt;
  cursor.consume_prefix(" ");
  const auto offset = cursor.is_at_end() || cursor.consume_prefix("UTC") ? chrono::microseconds(0)
                                                                         : read_iso_offset(cursor);
  if (!time_of_day || !offset || !cursor.is_at_end()) {
    return std::nullopt;
  }
  return *day + *time_of_day - *offset;
}

}  // namespace drumlin

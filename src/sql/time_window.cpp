#include "sql/time_window.h"

#include <fmt/format.h>

#include <chrono>

#include "common/error.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

/// Matches a time of day followed by a UTC offset or by the name of a zone, but not by AM or PM.
constexpr std::string_view zone_pattern =
    ":[0-9][0-9]([.][0-9]*)? *([AaPp][Mm] *)?([-+][0-9]|[B-OQ-Zb-oq-z]|[AaPp][^Mm]|[A-Za-z]{3})";

Instant round_up_to_day(Instant instant) { return std::chrono::ceil<std::chrono::days>(instant); }

}  // namespace

std::string render_timestamp_in_window(std::string_view value, TimeWindow window) {
  // An untyped literal takes the type of the value, which drops the offset if that has no zone.
  return fmt::format("{0} >= '{1}+00:00' and {0} < '{2}+00:00'", value,
                     format_sql_timestamp(window.start), format_sql_timestamp(window.end));
}

std::string render_time_in_window(const Syntax& syntax, std::string_view value,
                                  const DataType& type, TimeWindow window) {
  if (type.name.empty() || type.category == TypeCategory::Timestamp) {
    return render_timestamp_in_window(value, window);
  }
  if (type.category == TypeCategory::Date) {
    // The literals are cast to dates, which would truncate bounds that are not at midnight.
    return render_timestamp_in_window(
        value, {.start = round_up_to_day(window.start), .end = round_up_to_day(window.end)});
  }
  if (type.is_number() || type.category == TypeCategory::Time) {
    throw Error(
        fmt::format("event_time {} has type {}, which is not a date or a timestamp", value, type))
        .with_hint("convert the column to a timestamp in the model that selects it");
  }
  // A cast to a zoned type reads text without a zone in the session's zone, and a cast to the other
  // type ignores an offset, so the text determines the type.
  const std::string text = fmt::format("cast({} as {})", value, syntax.get_text_type());
  const auto compare_as = [&](const DataType& time_type) {
    return render_timestamp_in_window(fmt::format("cast({} as {})", text, time_type), window);
  };
  // A warehouse would guess the order of a date that does not start with its year. This cast fails.
  const std::string rejection =
      fmt::format("cast('event_time does not start with its year: ' || {} as {}) is null", text,
                  syntax.get_timestamp_type());
  return fmt::format("case when {} then {} when {} then {} else {} end",
                     syntax.render_regex_match(text, "^ *[0-9]{1,3}[^0-9]"), rejection,
                     syntax.render_regex_match(text, zone_pattern),
                     compare_as(syntax.get_zoned_timestamp_type()),
                     compare_as(syntax.get_timestamp_type()));
}

}  // namespace drumlin

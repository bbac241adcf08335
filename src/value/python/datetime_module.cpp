#include "common/iso8601.h"
#include "value/operations.h"
#include "value/python/datetime.h"
#include "value/python/decimal.h"
#include "value/python/methods.h"
#include "value/python/modules.h"
#include "value/python/python_library.h"
#include "value/python/strings.h"

// The classes of the datetime module, with their constructors and class methods.
namespace drumlin {
namespace {

namespace chrono = std::chrono;

class Class final : public Object {
 public:
  Class(std::string_view name, std::function<Value(const Arguments&)> construct, Dict attributes)
      : name_(name), construct_(std::move(construct)), attributes_(std::move(attributes)) {}

  std::string_view get_type_name() const override { return "type"; }
  std::string to_repr() override { return fmt::format("<class 'datetime.{}'>", name_); }
  bool is_callable() const override { return true; }
  Value call_object(const Arguments& arguments) override { return construct_(arguments); }
  Value get_attribute(std::string_view name) override { return attributes_.get_value(name); }

 private:
  std::string name_;
  std::function<Value(const Arguments&)> construct_;
  Dict attributes_;
};

Value convert_time_kind(TimeKind kind, const Value& datetime) {
  return make_time_value(kind, as_datetime(datetime));
}

Instant from_epoch_seconds(const Value& seconds) {
  constexpr double max_epoch_seconds = 1e12;
  if (!(std::abs(seconds.as_float()) < max_epoch_seconds)) {
    throw_error("the timestamp {} is out of range", seconds.to_repr());
  }
  return Instant(
      Duration(Decimal::from_value(seconds)->with_exponent(-6).get_signed_coefficient().as_int()));
}

Value call_today_method(TimeKind kind, const Arguments& /*arguments*/) {
  return convert_time_kind(kind, make_datetime_in_zone(get_current_time(), Value::make_none()));
}

Value call_fromtimestamp_method(TimeKind kind, const Arguments& arguments) {
  const auto [seconds, zone] = arguments.bind_parameters("fromtimestamp", {"timestamp", "tz"}, 1);
  return convert_time_kind(
      kind, make_datetime_in_zone(from_epoch_seconds(seconds), get_argument_or_none(zone)));
}

Value call_fromordinal_method(TimeKind kind, const Arguments& arguments) {
  const std::int64_t ordinal = arguments.bind_parameters("fromordinal", {"ordinal"})[0].as_int();
  return make_time_value(kind,
                         {make_checked_day(1, 1, 1) +
                          chrono::days(std::clamp<std::int64_t>(ordinal, 0, 10'000'000) - 1)});
}

Value call_fromisocalendar_method(TimeKind kind, const Arguments& arguments) {
  const auto [year, week, day] =
      arguments.bind_parameters("fromisocalendar", {"year", "week", "day"});
  return make_time_value(kind, {make_iso_calendar_day(year.as_int(), week.as_int(), day.as_int())});
}

std::optional<WallTime> read_iso_wall_time(TimeKind kind, TextCursor cursor) {
  const auto day = kind == TimeKind::Time ? time_base_date : read_iso_date(cursor);
  if (!day || (kind == TimeKind::Date && !cursor.is_at_end())) {
    return std::nullopt;
  }
  if (kind == TimeKind::Time) {
    cursor.consume_prefix("T");
  } else if (cursor.consume_chars(get_byte_offset(cursor.get_remaining_text(), 1)).empty()) {
    return WallTime{*day};
  }
  const auto time_part = read_iso_time(cursor);
  if (time_part && cursor.is_at_end()) {
    return WallTime{*day + *time_part};
  }
  cursor.consume_prefix(" ");
  const auto offset = read_iso_offset(cursor);
  if (!time_part || !offset || !cursor.is_at_end()) {
    return std::nullopt;
  }
  return WallTime{*day + *time_part, make_timezone(*offset)};
}

Value call_fromisoformat_method(TimeKind kind, const Arguments& arguments) {
  const auto [text] = arguments.bind_parameters("fromisoformat", {"date_string"});
  const std::optional<WallTime> time = read_iso_wall_time(kind, TextCursor(text.as_string()));
  if (!time) {
    throw_error("Invalid isoformat string: {}", text.to_repr());
  }
  return make_time_value(kind, *time);
}

Value call_combine_method(const Arguments& arguments) {
  const auto [date, time, tzinfo] =
      arguments.bind_parameters("combine", {"date", "time", "tzinfo"}, 2);
  const WallTime* day = find_wall_time(date, TimeKind::Date);
  const WallTime* time_part = find_wall_time(time, TimeKind::Time);
  if (day == nullptr || time_part == nullptr) {
    throw_error("combine() needs a date and a time, not {} and {}", date.get_type_name(),
                time.get_type_name());
  }
  return make_zoned_datetime(
      chrono::floor<chrono::days>(day->wall_clock) + get_time_of_day(time_part->wall_clock),
      tzinfo.is_undefined() ? time_part->tzinfo : tzinfo);
}

Dict make_datetime_attributes() {
  return {
      {"combine", make_function(call_combine_method)},
      {"now", make_function([](const Arguments& arguments) {
         return make_datetime_in_zone(
             get_current_time(),
             get_argument_or_none(arguments.bind_parameters("now", {"tz"}, 0)[0]));
       })},
      {"utcnow",
       make_function([](const Arguments&) { return make_datetime(get_current_time(), false); })},
      {"utcfromtimestamp", make_function([](const Arguments& arguments) {
         return make_datetime(
             from_epoch_seconds(arguments.bind_parameters("utcfromtimestamp", {"timestamp"})[0]),
             false);
       })},
      {"strptime", make_function([](const Arguments& arguments) {
         const auto [text, format] =
             arguments.bind_parameters("strptime", {"date_string", "format"});
         return make_time_value(TimeKind::DateTime,
                                parse_wall_time(text.as_string(), format.as_string()));
       })},
  };
}

/// A method called through its class, as in `datetime.strftime(value, format)`.
Value make_unbound_method(std::string_view name) {
  return make_function([name](Arguments arguments) {
    if (arguments.positional.empty() || arguments.positional.front().is_undefined() ||
        (!to_instant(arguments.positional.front()) &&
         find_wall_time(arguments.positional.front(), TimeKind::Time) == nullptr)) {
      throw_error("{}() needs a date or a time as its first argument", name);
    }
    const Value self = arguments.positional.front();
    arguments.positional.erase(arguments.positional.begin());
    return call_method(self, name, arguments);
  });
}

Value make_time_class(TimeKind kind, std::string_view name) {
  const auto bind_kind = [kind](Value (*make)(TimeKind, const Arguments&)) {
    return make_function(std::bind_front(make, kind));
  };
  Dict attributes{
      {"min", make_time_value(kind, {make_checked_day(1, 1, 1)})},
      {"max",
       make_time_value(kind, {make_checked_day(9999, 12, 31) + chrono::days(1) - Duration(1)})},
      {"resolution", make_timedelta(kind == TimeKind::Date ? chrono::days(1) : Duration(1))},
      {"fromisoformat", bind_kind(call_fromisoformat_method)},
      {"strftime", make_unbound_method("strftime")},
      {"isoformat", make_unbound_method("isoformat")},
  };
  if (kind != TimeKind::Time) {
    attributes.update_entries({{"today", bind_kind(call_today_method)},
                               {"fromtimestamp", bind_kind(call_fromtimestamp_method)},
                               {"fromordinal", bind_kind(call_fromordinal_method)},
                               {"fromisocalendar", bind_kind(call_fromisocalendar_method)},
                               {"weekday", make_unbound_method("weekday")}});
  }
  if (kind == TimeKind::DateTime) {
    attributes.update_entries(make_datetime_attributes());
    for (const std::string_view method : {"date", "time", "timestamp"}) {
      attributes.set_value(method, make_unbound_method(method));
    }
  }
  return make_class(
      name, [kind](const Arguments& arguments) { return build_time_value(kind, arguments); },
      std::move(attributes));
}

}  // namespace

Value make_class(std::string_view name, std::function<Value(const Arguments&)> construct,
                 Dict attributes) {
  return make_object<Class>(name, std::move(construct), std::move(attributes));
}

Value make_datetime_module() {
  const auto reject_construction = [](const Arguments&) -> Value {
    throw_error("tzinfo is only a base class; use modules.pytz.timezone");
  };
  return make_record("module", {{"date", make_time_class(TimeKind::Date, "date")},
                                {"time", make_time_class(TimeKind::Time, "time")},
                                {"datetime", make_time_class(TimeKind::DateTime, "datetime")},
                                {"timedelta", make_timedelta_class()},
                                {"timezone", make_timezone_class()},
                                {"tzinfo", make_class("tzinfo", reject_construction)}});
}

}  // namespace drumlin

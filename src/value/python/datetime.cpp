#include "value/python/datetime.h"

#include <algorithm>

#include "value/operations.h"
#include "value/python/methods.h"
#include "value/python/named_tuple.h"
#include "value/python/python_library.h"

// The values of the types date, time and datetime.
namespace drumlin {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::string_view, 8> field_names = {
    "year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo"};
using Fields = std::array<Value, field_names.size()>;
constexpr std::array<std::string_view, 3> kind_names = {"date", "time", "datetime"};

Fields get_datetime_fields(const WallTime& time) {
  const CivilFields civil(time.wall_clock);
  return {civil.year,   civil.month,  civil.day,         civil.hour,
          civil.minute, civil.second, civil.microsecond, time.tzinfo};
}

/// Returns the subspan of `all_fields` that the type `kind` has.
template <class FieldArray>
auto select_kind_fields(TimeKind kind, FieldArray& all_fields) {
  return std::span(all_fields)
      .subspan(kind == TimeKind::Time ? 3 : 0, kind == TimeKind::Date ? 3 : std::dynamic_extent);
}

Value validate_tzinfo(const Value& tzinfo) {
  if (!tzinfo.is_none() && tzinfo.get_if<TimeZone>() == nullptr) {
    throw_error("tzinfo argument must be None or of a tzinfo subclass, not type '{}'",
                tzinfo.get_type_name());
  }
  return tzinfo;
}

class TimeValue final : public Object {
 public:
  TimeValue(TimeKind kind, WallTime time) : kind(kind), time(std::move(time)) {}

  std::string_view get_type_name() const override {
    return kind_names[static_cast<std::size_t>(kind)];
  }
  Value get_attribute(std::string_view name) override;
  std::string to_str() override { return to_iso_string(" ", "auto"); }
  std::size_t compute_hash() override {
    return Value(time.to_utc_instant().time_since_epoch().count()).compute_hash();
  }
  bool is_equal_to(const Value& other) override { return get_difference(other) == Duration(0); }

  std::optional<std::partial_ordering> compare_to_value(const Value& other) override {
    const std::optional<Duration> difference = get_checked_difference(other);
    return difference ? std::optional<std::partial_ordering>(difference->count() <=> 0)
                      : std::nullopt;
  }

  std::string to_repr() override {
    Fields fields = get_datetime_fields(time);
    std::span<const Value> printed_fields = select_kind_fields(kind, fields);
    if (kind != TimeKind::Date) {
      printed_fields = printed_fields.first(printed_fields.size() - (fields[6].is_truthy()   ? 1
                                                                     : fields[5].is_truthy() ? 2
                                                                                             : 3));
    }
    const std::string numbers = Value(List(printed_fields.begin(), printed_fields.end())).to_repr();
    return fmt::format("datetime.{}({}{})", get_type_name(), numbers.substr(1, numbers.size() - 2),
                       time.get_zone() != nullptr ? ", tzinfo=" + time.tzinfo.to_repr() : "");
  }

  Value apply_operator(Operator operation, const Value& other, bool reversed) override {
    const bool subtracts = operation == Operator::Subtract && !reversed;
    if (kind == TimeKind::Time || (operation != Operator::Add && !subtracts)) {
      return {};
    }
    if (std::optional<Duration> duration = to_duration(other)) {
      duration = kind == TimeKind::Date ? chrono::floor<chrono::days>(*duration) : *duration;
      return make_time_value(kind,
                             {time.wall_clock + (subtracts ? -*duration : *duration), time.tzinfo});
    }
    const std::optional<Duration> difference =
        subtracts ? get_checked_difference(other) : std::nullopt;
    return difference ? make_timedelta(*difference) : Value();
  }

  std::string to_iso_string(std::string_view separator, std::string_view timespec) const {
    const std::string full = format_iso_timestamp(time.wall_clock);
    std::string date = full.substr(0, 10);
    if (kind == TimeKind::Date) {
      return date;
    }
    return (kind == TimeKind::Time ? "" : date.append(separator)) +
           full.substr(11, get_time_text_size(timespec)) +
           (time.get_zone() != nullptr ? format_offset(time.get_zone()->offset) : "");
  }

  const TimeKind kind;
  const WallTime time;

 private:
  std::size_t get_time_text_size(std::string_view timespec) const {
    const std::size_t auto_size =
        time.wall_clock == chrono::floor<chrono::seconds>(time.wall_clock) ? 8 : 15;
    const std::pair<std::string_view, std::size_t> sizes[] = {
        {"auto", auto_size}, {"hours", 2},         {"minutes", 5},
        {"seconds", 8},      {"milliseconds", 12}, {"microseconds", 15}};
    for (const auto& [name, size] : sizes) {
      if (name == timespec) {
        return size;
      }
    }
    throw_error("Unknown timespec value '{}'", timespec);
  }

  std::optional<Duration> get_difference(const Value& other) const {
    const auto* other_time = other.get_if<TimeValue>();
    if (other_time == nullptr || other_time->kind != kind ||
        other_time->time.tzinfo.is_none() != time.tzinfo.is_none()) {
      return std::nullopt;
    }
    return time.to_utc_instant() - other_time->time.to_utc_instant();
  }

  std::optional<Duration> get_checked_difference(const Value& other) const {
    const std::optional<Duration> difference = get_difference(other);
    if (!difference && other.get_if<TimeValue>() != nullptr &&
        other.get_type_name() == get_type_name()) {
      throw_error("can't compare or subtract offset-naive and offset-aware datetimes");
    }
    return difference;
  }
};

const TimeValue& as_time_value(const Value& self) { return *self.get_if<TimeValue>(); }

template <auto function>
constexpr auto call_on_wall_time =
    call_without_arguments<[](const Value& self) { return function(as_time_value(self).time); }>;

Value call_isoformat_method(const Value& self, const Arguments& arguments) {
  const TimeValue& value = as_time_value(self);
  const auto [separator, timespec] =
      value.kind == TimeKind::Time
          ? std::array{Value(), arguments.bind_parameters("isoformat", {"timespec"}, 0)[0]}
          : arguments.bind_parameters("isoformat", {"sep", "timespec"}, 0);
  return value.to_iso_string(separator.has_value() ? separator.as_string() : "T",
                             timespec.has_value() ? timespec.as_string() : "auto");
}

Value call_strftime_method(const Value& self, const Arguments& arguments) {
  return format_wall_time(as_time_value(self).time,
                          arguments.bind_parameters("strftime", {"format"})[0].as_string());
}

Value call_datetime_replace_method(const Value& self, const Arguments& arguments) {
  return build_time_value(as_time_value(self).kind, arguments, &as_time_value(self).time);
}

Value call_astimezone_method(const Value& self, const Arguments& arguments) {
  const auto [zone] = arguments.bind_parameters("astimezone", {"tz"}, 0);
  std::ranges::for_each(arguments.positional, require_defined);
  const Instant instant = as_datetime(self).to_system_instant();
  return make_datetime_in_zone(instant, zone.has_value() ? zone : get_local_zone(instant));
}

Value make_iso_calendar_tuple(const WallTime& time) {
  const CivilFields civil(time.wall_clock);
  return make_named_tuple(
      "datetime.IsoCalendarDate",
      Dict{{"year", civil.iso_year}, {"week", civil.iso_week}, {"weekday", civil.weekday + 1}});
}

Value make_time_tuple(const WallTime& time) {
  const CivilFields civil(time.wall_clock);
  const std::optional<Duration> shift =
      time.get_zone() != nullptr ? time.get_zone()->dst_offset : std::nullopt;
  return make_named_tuple("time.struct_time", Dict{{"tm_year", civil.year},
                                                   {"tm_mon", civil.month},
                                                   {"tm_mday", civil.day},
                                                   {"tm_hour", civil.hour},
                                                   {"tm_min", civil.minute},
                                                   {"tm_sec", civil.second},
                                                   {"tm_wday", civil.weekday},
                                                   {"tm_yday", civil.day_of_year},
                                                   {"tm_isdst", !shift                ? -1
                                                                : shift->count() != 0 ? 1
                                                                                      : 0}});
}

constexpr Method common_methods[] = {{"isoformat", call_isoformat_method},
                                     {"strftime", call_strftime_method},
                                     {"replace", call_datetime_replace_method}};

constexpr Method date_methods[] = {
    {"weekday",
     call_on_wall_time<[](const WallTime& time) { return CivilFields(time.wall_clock).weekday; }>},
    {"isoweekday", call_on_wall_time<[](const WallTime& time) {
       return CivilFields(time.wall_clock).weekday + 1;
     }>},
    {"isocalendar", call_on_wall_time<make_iso_calendar_tuple>},
    {"timetuple", call_on_wall_time<make_time_tuple>},
    {"ctime", call_on_wall_time<[](const WallTime& time) {
       return format_wall_time(time, "%a %b %e %T %4Y");
     }>},
    {"toordinal", call_on_wall_time<[](const WallTime& time) {
       return (time.wall_clock - make_checked_day(1, 1, 1)) / chrono::days(1) + 1;
     }>},
};

constexpr Method datetime_methods[] = {
    {"astimezone", call_astimezone_method},
    {"date",
     call_on_wall_time<[](const WallTime& time) { return make_time_value(TimeKind::Date, time); }>},
    {"time", call_on_wall_time<[](const WallTime& time) {
       return make_time(get_time_of_day(time.wall_clock));
     }>},
    {"timetz",
     call_on_wall_time<[](const WallTime& time) { return make_time_value(TimeKind::Time, time); }>},
    {"utctimetuple", call_on_wall_time<[](const WallTime& time) {
       return make_time_tuple({time.to_utc_instant(), get_utc_zone()});
     }>},
    {"timestamp", call_on_wall_time<[](const WallTime& time) {
       return apply_operator(Operator::Divide, time.to_system_instant().time_since_epoch().count(),
                             1'000'000);
     }>},
};

Value TimeValue::get_attribute(std::string_view name) {
  const auto names = select_kind_fields(kind, field_names);
  if (const auto field = std::ranges::find(names, name); field != names.end()) {
    return get_datetime_fields(time)[&*field - field_names.data()];
  }
  if (kind != TimeKind::Date && (name == "utcoffset" || name == "dst" || name == "tzname")) {
    Value result =
        time.get_zone() != nullptr ? time.get_zone()->get_zone_property(name) : Value::make_none();
    return make_function([result](const Arguments&) { return result; });
  }
  Value found = bind_method(common_methods, Value(this), name);
  if (found.is_undefined() && kind != TimeKind::Time) {
    found = bind_method(date_methods, Value(this), name);
  }
  if (found.is_undefined() && kind == TimeKind::DateTime) {
    found = bind_method(datetime_methods, Value(this), name);
  }
  // Class attributes, such as `now`, are also accessible on instances.
  return found.is_undefined()
             ? resolve_attribute(resolve_attribute(get_python_module("datetime"), get_type_name()),
                                 name)
             : found;
}

}  // namespace

Value make_time_value(TimeKind kind, WallTime time) {
  if (time.wall_clock < make_checked_day(1, 1, 1) ||
      time.wall_clock >= make_checked_day(9999, 12, 31) + chrono::days(1)) {
    throw_error("date value out of range: the year must be in 1..9999");
  }
  validate_tzinfo(time.tzinfo);
  if (kind == TimeKind::Date) {
    time = {chrono::floor<chrono::days>(time.wall_clock)};
  } else if (kind == TimeKind::Time) {
    time.wall_clock = time_base_date + get_time_of_day(time.wall_clock);
  }
  return make_object<TimeValue>(kind, std::move(time));
}

Value build_time_value(TimeKind kind, const Arguments& arguments, const WallTime* base) {
  Fields fields = get_datetime_fields(base != nullptr ? *base : WallTime{time_base_date});
  arguments.bind_parameters_into(
      base != nullptr ? "replace" : kind_names[static_cast<std::size_t>(kind)],
      select_kind_fields(kind, field_names), base != nullptr || kind == TimeKind::Time ? 0 : 3,
      select_kind_fields(kind, fields));
  const auto& [year, month, day, hour, minute, second, microsecond, tzinfo] = fields;
  const chrono::sys_days date = make_checked_day(year.as_int(), month.as_int(), day.as_int());
  const Duration since_midnight = make_checked_time_of_day(hour.as_int(), minute.as_int(),
                                                           second.as_int(), microsecond.as_int());
  return make_time_value(kind, {date + since_midnight, tzinfo});
}

const WallTime* find_wall_time(const Value& value, TimeKind kind) {
  const auto* object = value.get_if<TimeValue>();
  const bool matches_kind =
      object != nullptr &&
      (object->kind == kind || (kind == TimeKind::Date && object->kind == TimeKind::DateTime));
  return matches_kind ? &object->time : nullptr;
}

const WallTime& as_datetime(const Value& value) {
  const WallTime* time = find_wall_time(value, TimeKind::DateTime);
  if (time == nullptr) {
    require_defined(value);
    throw_error("expected datetime, got {}", value.get_type_name());
  }
  return *time;
}

Value make_zoned_datetime(Instant wall_clock, Value tzinfo) {
  return make_time_value(TimeKind::DateTime, {wall_clock, std::move(tzinfo)});
}

Value make_datetime_in_zone(Instant instant, const Value& tzinfo) {
  const Value zone = validate_tzinfo(tzinfo).is_none()
                         ? get_local_zone(instant)
                         : tzinfo.get_if<TimeZone>()->resolve_for_instant(instant);
  return make_zoned_datetime(instant + zone.get_if<TimeZone>()->offset,
                             tzinfo.is_none() ? tzinfo : zone);
}

Value make_date(chrono::sys_days day) { return make_time_value(TimeKind::Date, {day}); }

Value make_time(Duration since_midnight) {
  return make_time_value(TimeKind::Time, {Instant(since_midnight)});
}

Value make_datetime(Instant instant, bool aware) {
  return make_zoned_datetime(instant, aware ? get_utc_zone() : Value::make_none());
}

std::optional<Instant> to_instant(const Value& value) {
  const WallTime* time = find_wall_time(value, TimeKind::Date);
  return time != nullptr ? std::optional(time->to_utc_instant()) : std::nullopt;
}

}  // namespace drumlin

#include <algorithm>
#include <ctime>

#include "common/text.h"
#include "value/operations.h"
#include "value/python/datetime.h"
#include "value/python/methods.h"
#include "value/python/modules.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

namespace chrono = std::chrono;

void check_offset(Duration offset) {
  if (chrono::abs(offset) >= chrono::days(1)) {
    throw_error("a time zone's offset must be less than 24 hours");
  }
}

class StandardZone final : public TimeZone {
 public:
  StandardZone(Duration fixed, std::optional<std::string> name) : name_(std::move(name)) {
    check_offset(fixed);
    offset = fixed;
    abbreviation = name_.value_or(fixed.count() == 0 ? "UTC" : "UTC" + format_offset(fixed));
  }

  std::string_view get_type_name() const override { return "timezone"; }
  std::string to_str() override { return *abbreviation; }
  std::size_t compute_hash() override { return offset.count(); }
  bool is_equal_to(const Value& other) override {
    return other.get_if<StandardZone>() != nullptr &&
           other.get_if<StandardZone>()->offset == offset;
  }
  std::string to_repr() override {
    if (!name_ && offset.count() == 0) {
      return "datetime.timezone.utc";
    }
    return fmt::format("datetime.timezone({}{})", make_timedelta(offset).to_repr(),
                       name_ ? ", " + Value(*name_).to_repr() : "");
  }

 private:
  std::optional<std::string> name_;
};

/// The base class of pytz zones, which provides `zone`, `localize` and `normalize`.
class PytzZone : public TimeZone {
 public:
  std::string_view get_type_name() const override { return "tzinfo"; }
  std::string to_str() override { return name.value_or(to_repr()); }
  std::size_t compute_hash() override { return offset.count(); }
  bool is_equal_to(const Value& other) override {
    return other.get_if<PytzZone>() != nullptr && other.to_repr() == to_repr();
  }

  Value get_attribute(std::string_view attribute_name) override {
    if (attribute_name == "zone") {
      return name ? Value(*name) : Value::make_none();
    }
    if (attribute_name == "localize") {
      return make_bound_method([this](const Arguments& arguments) {
        const auto [time, is_dst] = arguments.bind_parameters("localize", {"dt", "is_dst"}, 1);
        if (as_datetime(time).get_zone() != nullptr) {
          throw_error("Not naive datetime (tzinfo is already set)");
        }
        const Instant wall_clock = as_datetime(time).wall_clock;
        return make_zoned_datetime(
            wall_clock, resolve_for_wall_clock(wall_clock, is_dst.is_undefined() ? false : is_dst));
      });
    }
    if (attribute_name == "normalize") {
      return make_bound_method([this](const Arguments& arguments) {
        const auto [time, is_dst] = arguments.bind_parameters("normalize", {"dt", "is_dst"}, 1);
        if (as_datetime(time).get_zone() == nullptr) {
          throw_error("Naive time - no tzinfo set");
        }
        return make_datetime_in_zone(as_datetime(time).to_utc_instant(), Value(this));
      });
    }
    return TimeZone::get_attribute(attribute_name);
  }

  std::optional<std::string> name;
};

/// `pytz.utc`, or a `pytz.FixedOffset`.
class FixedZone final : public PytzZone {
 public:
  explicit FixedZone(chrono::minutes fixed) {
    check_offset(fixed);
    offset = fixed;
    dst_offset = Duration(0);
    if (fixed.count() == 0) {
      name = abbreviation = "UTC";
    }
  }

  std::string to_repr() override {
    return name ? "<UTC>" : fmt::format("pytz.FixedOffset({})", offset / chrono::minutes(1));
  }
};

/// A zone of the IANA database, during one of its periods.
class IanaZone final : public PytzZone {
 public:
  IanaZone(std::string_view zone_name, const chrono::time_zone* rules,
           const chrono::sys_info& period)
      : rules_(rules) {
    name = zone_name;
    // pytz rounds to minutes.
    offset = chrono::floor<chrono::minutes>(period.offset + chrono::seconds(30));
    dst_offset = period.save;
    abbreviation = period.abbrev;
  }

  Value resolve_for_instant(Instant instant) override {
    return make_period_zone(rules_->get_info(chrono::floor<chrono::seconds>(instant)));
  }

  Value resolve_for_wall_clock(Instant wall_clock, const Value& is_dst) override {
    const chrono::local_info found = rules_->get_info(
        chrono::local_seconds(chrono::floor<chrono::seconds>(wall_clock).time_since_epoch()));
    if (found.result == chrono::local_info::unique) {
      return make_period_zone(found.first);
    }
    const bool is_skipped = found.result == chrono::local_info::nonexistent;
    if (is_dst.is_none()) {
      throw_error("{} {} in {}", format_sql_timestamp(wall_clock),
                  is_skipped ? "does not exist" : "is ambiguous", *name);
    }
    // Daylight saving time starts after a nonexistent hour, and is the first occurrence of an
    // ambiguous hour.
    return make_period_zone(is_dst.is_truthy() == is_skipped ? found.second : found.first);
  }

  std::string to_repr() override {
    if (rules_->get_info(chrono::sys_seconds()).end >
            chrono::sys_days(chrono::year(9999) / 1 / 1) &&
        rules_->get_info(chrono::sys_seconds()).begin < chrono::sys_days(chrono::year(1) / 1 / 1)) {
      return fmt::format("<StaticTzInfo '{}'>", *name);
    }
    return fmt::format("<DstTzInfo '{}' {}{}{} {}>", *name, *abbreviation,
                       offset.count() > 0 ? "+" : "", make_timedelta(offset).to_str(),
                       dst_offset->count() != 0 ? "DST" : "STD");
  }

 private:
  Value make_period_zone(const chrono::sys_info& period) const {
    return make_object<IanaZone>(*name, rules_, period);
  }

  const chrono::time_zone* rules_;
};

std::vector<std::string> list_zone_names() {
  const chrono::tzdb& database = chrono::get_tzdb();
  std::vector<std::string> names;
  const auto add_zone_name = [&](const auto& zone) { names.emplace_back(zone.name()); };
  std::ranges::for_each(database.zones, add_zone_name);
  std::ranges::for_each(database.links, add_zone_name);
  std::ranges::sort(names);
  return names;
}

Value find_zone(const Arguments& arguments) {
  const auto [zone_name] = arguments.bind_parameters("timezone", {"zone"});
  if (equals_ignoring_case(zone_name.as_string(), "UTC")) {
    return get_utc_zone();
  }
  static const std::vector<std::string> names = list_zone_names();
  const auto name = std::ranges::find_if(names, [&](const std::string& known) {
    return equals_ignoring_case(known, zone_name.as_string());
  });
  if (name == names.end()) {
    const std::optional<std::string> suggestion = find_closest_match(zone_name.as_string(), names);
    throw Error(fmt::format("Unknown time zone {}", zone_name.to_repr()))
        .with_hint(suggestion ? fmt::format("did you mean '{}'?", *suggestion)
                              : "use a name such as 'Europe/Paris'");
  }
  // Until it is localized, a pytz zone has the earliest offset in its history.
  const chrono::time_zone* rules = chrono::locate_zone(*name);
  return make_object<IanaZone>(*name, rules,
                               rules->get_info(chrono::sys_days(chrono::year(1) / 1 / 1)));
}

/// `pytz.all_timezones`, which loads the database only if it is read.
class ZoneNames final : public Object {
 public:
  std::string_view get_type_name() const override { return "list"; }
  Cursor make_cursor() override {
    return drumlin::make_cursor(Value::from_strings(list_zone_names()));
  }
  std::optional<std::size_t> get_length() override { return list_zone_names().size(); }
};

Value construct_timezone(const Arguments& arguments) {
  const auto [offset, name] = arguments.bind_parameters("timezone", {"offset", "name"}, 1);
  if (!to_duration(offset)) {
    throw_error("timezone() needs a timedelta, not {}", offset.get_type_name());
  }
  return make_timezone(*to_duration(offset),
                       name.has_value() ? std::optional(name.as_string()) : std::nullopt);
}

}  // namespace

Value TimeZone::get_zone_property(std::string_view property_name) const {
  if (property_name == "tzname") {
    return abbreviation ? Value(*abbreviation) : Value::make_none();
  }
  return property_name == "utcoffset" ? make_timedelta(offset)
         : property_name == "dst"     ? make_timedelta_or_none(dst_offset)
                                      : Value();
}

Value TimeZone::get_attribute(std::string_view name) {
  if (get_zone_property(name).is_undefined()) {
    return {};
  }
  return make_bound_method([this, property_name = std::string(name)](const Arguments& arguments) {
    const auto [time, is_dst] = arguments.bind_parameters(property_name, {"dt", "is_dst"}, 1);
    const bool is_naive = time.has_value() && as_datetime(time).get_zone() == nullptr;
    const Value zone = is_naive ? resolve_for_wall_clock(as_datetime(time).wall_clock,
                                                         get_argument_or_none(is_dst))
                                : Value(this);
    return zone.get_if<TimeZone>()->get_zone_property(property_name);
  });
}

Value make_timezone(Duration offset, std::optional<std::string> name) {
  return make_object<StandardZone>(offset, std::move(name));
}

Value get_utc_zone() {
  static const Value zone = make_object<FixedZone>(chrono::minutes(0));
  return zone;
}

Value get_local_zone(Instant instant) {
  const std::time_t seconds = chrono::floor<chrono::seconds>(instant).time_since_epoch().count();
  std::tm fields{};
  localtime_r(&seconds, &fields);
  return make_timezone(chrono::seconds(fields.tm_gmtoff), fields.tm_zone);
}

Value make_timezone_class() {
  return make_class("timezone", construct_timezone, {{"utc", make_timezone({})}});
}

Value make_pytz_module() {
  const auto make_fixed_offset_zone = [](const Arguments& arguments) {
    const std::int64_t minutes = arguments.bind_parameters("FixedOffset", {"offset"})[0].as_int();
    return make_object<FixedZone>(chrono::minutes(std::clamp<std::int64_t>(minutes, -1440, 1440)));
  };
  return make_record("module", {{"timezone", make_function(find_zone)},
                                {"utc", get_utc_zone()},
                                {"UTC", get_utc_zone()},
                                {"FixedOffset", make_function(make_fixed_offset_zone)},
                                {"all_timezones", make_object<ZoneNames>()},
                                {"all_timezones_set", make_object<ZoneNames>()}});
}

}  // namespace drumlin

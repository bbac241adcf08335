#include "value/operations.h"
#include "value/python/datetime.h"
#include "value/python/decimal.h"
#include "value/python/methods.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

namespace chrono = std::chrono;
using enum Operator;

/// Small enough that a sum with any datetime fits in 64 bits of microseconds.
constexpr chrono::days max_timedelta(100'000'000);

Value from_microseconds(const Value& count) {
  if (compare_values(compute_absolute_value(count), Duration(max_timedelta).count()) > 0) {
    throw_error("the timedelta is longer than the limit of {} days", max_timedelta.count());
  }
  return make_timedelta(Duration(to_integer(count, Rounding::HalfEven).as_int()));
}

/// Converts a float to an exact Decimal, so that a product with it is rounded only once.
Value to_exact_number(const Value& number) {
  if (!number.is_float() && !is_integer(number)) {
    throw_error("unsupported type for a timedelta: {}", number.get_type_name());
  }
  const std::optional<Decimal> exact =
      number.is_float() ? Decimal::from_value(number) : std::nullopt;
  return exact ? exact->to_value() : number;
}

class TimeDelta final : public Object {
 public:
  explicit TimeDelta(Duration length) : duration(length) {}

  std::string_view get_type_name() const override { return "timedelta"; }
  bool is_truthy() override { return duration.count() != 0; }
  std::size_t compute_hash() override { return Value(duration.count()).compute_hash(); }
  bool is_equal_to(const Value& other) override { return to_duration(other) == duration; }
  std::optional<std::partial_ordering> compare_to_value(const Value& other) override {
    const auto other_duration = to_duration(other);
    return other_duration ? std::optional<std::partial_ordering>(duration <=> *other_duration)
                          : std::nullopt;
  }

  Value get_attribute(std::string_view name) override {
    if (name == "total_seconds") {
      return make_bound_method([this](const Arguments&) {
        return drumlin::apply_operator(Divide, duration.count(), 1'000'000);
      });
    }
    return get_components().get_value(name);
  }

  std::string to_repr() override {
    std::string fields;
    for (const auto& [name, count] : get_components()) {
      if (count.is_truthy()) {
        fields += fmt::format("{}{}={}", fields.empty() ? "" : ", ", name.to_str(), count.to_str());
      }
    }
    return fmt::format("datetime.timedelta({})", fields.empty() ? "0" : fields);
  }

  std::string to_str() override {
    const auto days = chrono::floor<chrono::days>(duration);
    const std::string time_text = format_sql_timestamp(Instant(duration - days)).substr(11);
    const std::string_view unit = std::abs(days.count()) == 1 ? "day" : "days";
    return (days.count() != 0 ? fmt::format("{} {}, ", days.count(), unit) : "") +
           time_text.substr(time_text.starts_with('0') ? 1 : 0);
  }

  Value apply_operator(Operator operation, const Value& other, bool reversed) override {
    if (const auto other_duration = to_duration(other);
        other_duration && operation != Multiply && operation != Power) {
      const Value result =
          drumlin::apply_operator(operation, duration.count(), other_duration->count());
      return operation == Divide || operation == FloorDivide ? result : from_microseconds(result);
    }
    if (operation == FloorDivide && is_integer(other) && !reversed) {
      return from_microseconds(drumlin::apply_operator(operation, duration.count(), other));
    }
    if ((other.is_float() || is_integer(other)) &&
        (operation == Multiply || (operation == Divide && !reversed))) {
      return from_microseconds(drumlin::apply_operator(
          operation, Decimal::from_value(duration.count())->to_value(), to_exact_number(other)));
    }
    return {};
  }

  const Duration duration;

 private:
  Dict get_components() const {
    const auto days = chrono::floor<chrono::days>(duration);
    const std::int64_t rest = (duration - days).count();
    return {
        {"days", days.count()}, {"seconds", rest / 1'000'000}, {"microseconds", rest % 1'000'000}};
  }
};

Value construct_timedelta(const Arguments& arguments) {
  const auto counts = arguments.bind_parameters(
      "timedelta", {"days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"},
      0);
  constexpr std::array<Duration, 7> units = {
      chrono::days(1),    chrono::seconds(1), Duration(1),     chrono::milliseconds(1),
      chrono::minutes(1), chrono::hours(1),   chrono::weeks(1)};
  std::ranges::for_each(arguments.positional, require_defined);
  std::ranges::for_each(arguments.named, require_defined, &std::pair<std::string, Value>::second);
  Value total = 0;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (!counts[i].is_undefined()) {
      total = apply_operator(
          Add, total, apply_operator(Multiply, to_exact_number(counts[i]), units[i].count()));
    }
  }
  return from_microseconds(total);
}

}  // namespace

Value make_timedelta(Duration duration) { return make_object<TimeDelta>(duration); }

std::optional<Duration> to_duration(const Value& value) {
  const auto* delta = value.get_if<TimeDelta>();
  return delta != nullptr ? std::optional(delta->duration) : std::nullopt;
}

Value make_timedelta_or_none(std::optional<Duration> duration) {
  return duration ? make_timedelta(*duration) : Value::make_none();
}

Value make_timedelta_class() {
  return make_class("timedelta", construct_timedelta,
                    {{"resolution", make_timedelta(Duration(1))}});
}

}  // namespace drumlin

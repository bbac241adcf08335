#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "common/time.h"
#include "value/object.h"

// The parts of Python's standard library that are available to templates.
namespace drumlin {

/// Returns the module `re`, `datetime`, `pytz` or `itertools`; undefined for any other `name`.
Value get_python_module(std::string_view name);

/// These parse `digits` as an arbitrary-precision `int` and as a `decimal.Decimal`.
Value make_integer(std::string_view digits, int base = 10);
Value make_decimal(std::string_view digits);
Value make_set(const List& items);
Value make_range(std::int64_t start, std::int64_t stop, std::int64_t step);
/// Returns a single-pass iterator, such as a Python generator.
Value make_iterator(std::string_view type_name, Cursor next);

Value make_date(std::chrono::sys_days day);
Value make_time(std::chrono::microseconds since_midnight);
/// Returns a `datetime`, in UTC if `aware` is true and otherwise naive.
Value make_datetime(Instant instant, bool aware);
Value make_timedelta(std::chrono::microseconds duration);
/// Converts a date or datetime to an Instant, treating a naive `value` as UTC. Returns nullopt for
/// other types.
std::optional<Instant> to_instant(const Value& value);

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers and dates as people write them, converted to the forms that SQL casts.
namespace drumlin {

/// Converts a number that has `decimal_separator`, and perhaps thousands separators or an
/// accountant's sign, to a plain one: `(1.234,5)` becomes `-1234.5`. Nothing if it is not valid.
std::optional<std::string> normalize_number(std::string_view cell, char decimal_separator);

enum class DateOrder : std::uint8_t { DayFirst, MonthFirst };

/// Converts a date with a four-digit year, and perhaps a time, to ISO form. `order` applies if the
/// day and the month are numbers that precede the year. Nothing if it is not a valid date.
std::optional<std::string> normalize_date(std::string_view cell, DateOrder order);

/// The same for a date in the `strptime` format `format`. A time may follow a format that has none.
std::optional<std::string> normalize_date(std::string_view cell, std::string_view format);

}  // namespace drumlin

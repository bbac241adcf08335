#include "ingest/notations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "common/utf8.h"

namespace drumlin {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool is_found = text.starts_with(prefix);
  text.remove_prefix(is_found ? prefix.size() : 0);
  return is_found;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool is_found = text.ends_with(suffix);
  text.remove_suffix(is_found ? suffix.size() : 0);
  return is_found;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(decimal_digits));
  text.remove_prefix(digits.size());
  return digits;
}

/// `text` with each full-width form of an ASCII character, as East Asian keyboards type it, as that
/// character.
std::string narrow_full_width_forms(std::string_view text) {
  constexpr char32_t first_form = U'\uFF01';
  constexpr char32_t last_form = U'\uFF5E';
  std::string narrowed;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = read_code_point(text, offset);
    append_code_point(narrowed, character >= first_form && character <= last_form
                                    ? character - first_form + U'!'
                                    : character);
  }
  return narrowed;
}

/// Removes the sign from `number`, and returns true if it was negative.
bool take_sign(std::string_view& number) {
  if (number.starts_with('(') && remove_suffix(number, ")")) {
    number.remove_prefix(1);
    return true;
  }
  return !remove_prefix(number, "+") &&
         (remove_prefix(number, "-") || remove_prefix(number, "\u2212") ||
          remove_suffix(number, "-"));
}

/// Takes the digits before the decimal separator. Groups have three digits, or with commas two
/// before the last, as in India.
std::optional<std::string> take_whole_part(std::string_view& text, char decimal_separator) {
  std::string digits(take_digits(text));
  const std::array<std::string_view, 7> separators = {
      decimal_separator == ',' ? "." : ",", " ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"};
  const auto separator =
      std::ranges::find_if(separators, [&](auto each) { return text.starts_with(each); });
  const bool is_grouped = separator != separators.end();
  if ((digits.starts_with('0') && (is_grouped || digits.size() > 1)) ||
      (is_grouped && (digits.empty() || digits.size() > 3))) {
    return std::nullopt;
  }
  while (is_grouped && remove_prefix(text, *separator)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3 && !(group.size() == 2 && *separator == "," && text.starts_with(','))) {
      return std::nullopt;
    }
    digits += group;
  }
  return digits;
}

/// Formats `fields`, of which the date has been read. `rest` is the text after the date.
std::optional<std::string> format_iso_date(std::tm fields, const char* rest, bool has_time) {
  constexpr int min_year = 1000;  // A smaller one was written with two digits.
  const int year = fields.tm_year + 1900;
  if (year < min_year || !(std::chrono::year(year) / (fields.tm_mon + 1) / fields.tm_mday).ok()) {
    return std::nullopt;
  }
  std::string date = fmt::format("{}-{:02}-{:02}", year, fields.tm_mon + 1, fields.tm_mday);
  if (!has_time && *rest == '\0') {
    return date;
  }
  if (!has_time && std::string_view(" ,T").contains(*rest)) {
    for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}) {
      if (const char* end = strptime(rest + 1, format, &fields)) {
        rest = end;
        has_time = true;
        break;
      }
    }
  }
  // A fraction of a second and an offset are kept as written.
  if (!has_time || (*rest != '\0' && !std::string_view(".+-Z ").contains(*rest))) {
    return std::nullopt;
  }
  return fmt::format("{} {:02}:{:02}:{:02}{}", date, fields.tm_hour, fields.tm_min, fields.tm_sec,
                     rest);
}

std::optional<std::string> parse_date(const std::string& cell, const char* format, bool has_time) {
  std::tm fields{};
  const char* rest = cell.contains('\0') ? nullptr : strptime(cell.c_str(), format, &fields);
  return rest == nullptr ? std::nullopt : format_iso_date(fields, rest, has_time);
}

}  // namespace

std::optional<std::string> normalize_number(std::string_view cell, char decimal_separator) {
  const std::string narrowed = narrow_full_width_forms(cell);
  cell = narrowed;
  const bool is_negative = take_sign(cell);
  std::optional<std::string> number = take_whole_part(cell, decimal_separator);
  if (!number) {
    return std::nullopt;
  }
  if (remove_prefix(cell, {&decimal_separator, 1})) {
    const std::string_view fraction = take_digits(cell);
    *number += fraction.empty() ? "" : fmt::format(".{}", fraction);
  }
  const std::string_view exponent = cell;
  if (remove_prefix(cell, "e") || remove_prefix(cell, "E")) {
    cell.remove_prefix(cell.starts_with('+') || cell.starts_with('-') ? 1 : 0);
    if (take_digits(cell).empty()) {
      return std::nullopt;
    }
  }
  if (number->empty() || !cell.empty()) {
    return std::nullopt;
  }
  return fmt::format("{}{}{}", is_negative ? "-" : "", *number, exponent);
}

std::optional<std::string> normalize_date(std::string_view cell, DateOrder order) {
  static constexpr std::array day_first = {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"};
  static constexpr std::array month_first = {"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"};
  static constexpr std::array unambiguous = {"%Y/%m/%d",  "%Y.%m.%d", "%d %b %Y",
                                             "%d-%b-%Y",  "%d/%b/%Y", "%d %b, %Y",
                                             "%b %d, %Y", "%b %d %Y", "%Y-%b-%d"};
  const std::string text(cell);
  if (cell.size() == 8 && cell.find_first_not_of(decimal_digits) == std::string_view::npos) {
    return parse_date(text, "%Y%m%d", false);
  }
  const auto parse_any = [&](const auto& formats) -> std::optional<std::string> {
    for (const char* format : formats) {
      if (std::optional<std::string> date = parse_date(text, format, false)) {
        return date;
      }
    }
    return std::nullopt;
  };
  return parse_any(order == DateOrder::DayFirst ? day_first : month_first).or_else([&] {
    return parse_any(unambiguous);
  });
}

std::optional<std::string> normalize_date(std::string_view cell, std::string_view format) {
  // strptime lacks %f and discards %z, and `format_iso_date` keeps what both stand for.
  for (const std::string_view suffix : {"%z", " ", ".%f"}) {
    remove_suffix(format, suffix);
  }
  const bool has_time =
      std::ranges::any_of(std::array{"%H", "%I", "%T", "%R", "%r"},
                          [&](const char* field) { return format.contains(field); });
  return format.contains("%z")
             ? std::nullopt
             : parse_date(std::string(cell), std::string(format).c_str(), has_time);
}

}  // namespace drumlin

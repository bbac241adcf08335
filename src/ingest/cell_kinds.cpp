#include "ingest/cell_kinds.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>

#include "common/text.h"

namespace drumlin {
namespace {

using namespace cell_kind;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// The part of a cell that is still to be read.
struct Reader {
  std::string_view rest;

  /// Takes one character if it is among `choices`.
  bool consume_character(std::string_view choices) {
    const bool found = !rest.empty() && std::ranges::any_of(choices, [&](char choice) {
      return choice == rest.front();
    });
    rest.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::string_view read_digits(std::size_t most = std::string_view::npos) {
    std::size_t count = 0;
    while (count < rest.size() && count < most && is_digit(rest[count])) {
      ++count;
    }
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  /// A number of `least` to `most` digits that is below `limit`; else -1.
  int read_field(std::size_t least, std::size_t most, int limit) {
    const std::string_view text = read_digits(most);
    int number = 0;
    for (const char digit : text) {
      number = (number * 10) + (digit - '0');
    }
    return text.size() >= least && number < limit ? number : -1;
  }
};

/// How many digits after a point matter.
std::size_t count_significant_decimals(std::string_view digits) {
  return digits.find_last_not_of('0') + 1;
}

CellKinds classify_integer(std::string_view digits, char sign) {
  const auto at_most = [&](std::string_view limit) {
    return digits.size() < limit.size() || (digits.size() == limit.size() && digits <= limit);
  };
  if (at_most(sign == '-' ? "2147483648" : "2147483647")) {
    return small_integer;
  }
  if (sign == '+') {
    return formatted;  // Most likely a telephone number.
  }
  if (at_most(sign == '-' ? "9223372036854775808" : "9223372036854775807")) {
    return big_integer;
  }
  return at_most("170141183460469231731687303715884105727") ? huge_integer : formatted;
}

CellFacts classify_scientific(std::string_view cell, std::string_view whole,
                              std::string_view after_point, std::string_view exponent_text) {
  cell.remove_prefix(cell.starts_with('+') ? 1 : 0);
  exponent_text.remove_prefix(exponent_text.starts_with('+') ? 1 : 0);
  double number = 0;
  std::int16_t exponent = 0;
  if (std::from_chars(cell.begin(), cell.end(), number).ec != std::errc() ||
      std::from_chars(exponent_text.begin(), exponent_text.end(), exponent).ec != std::errc()) {
    return {.kind = other};
  }
  const std::string digits = std::string(whole) + std::string(after_point);
  const int point_index = static_cast<int>(whole.size()) + exponent;
  const int scale =
      number == 0 ? 0
                  : std::max(static_cast<int>(count_significant_decimals(digits)) - point_index, 0);
  const bool is_small = std::abs(number) <= std::numeric_limits<std::int32_t>::max();
  return {.kind = is_small && scale == 0 ? small_integer : fraction,
          .whole_digits =
              number == 0
                  ? 0
                  : std::max(point_index - static_cast<int>(digits.find_first_not_of('0')), 0),
          .scale = scale};
}

std::optional<CellFacts> classify_number(std::string_view cell) {
  Reader reader{cell};
  reader.consume_character("+-");
  const std::string_view whole = reader.read_digits();
  const std::string_view after_point = reader.consume_character(".") ? reader.read_digits() : "";
  const bool has_exponent = reader.consume_character("eE");
  const std::string_view exponent = reader.rest;
  if (has_exponent) {
    reader.consume_character("+-");
  }
  if ((whole.empty() && after_point.empty()) || (has_exponent && reader.read_digits().empty()) ||
      !reader.rest.empty()) {
    return std::nullopt;
  }
  if (whole.size() > 1 && whole.starts_with('0')) {
    return CellFacts{.kind = zero_padded};
  }
  if (has_exponent) {
    return classify_scientific(cell, whole, after_point, exponent);
  }
  const auto scale = static_cast<int>(count_significant_decimals(after_point));
  const bool is_in_range = whole.size() < std::numeric_limits<double>::max_exponent10;
  return CellFacts{.kind = scale == 0    ? classify_integer(whole, cell.front())
                           : is_in_range ? fraction
                                         : other,
                   .whole_digits = whole == "0" ? 0 : static_cast<int>(whole.size()),
                   .scale = scale};
}

/// The digits of a number from its first nonzero digit to its last.
std::string get_significant_digits(std::string_view number) {
  std::string digits;
  std::ranges::copy_if(number.substr(0, number.find_first_of("eE")), std::back_inserter(digits),
                       is_digit);
  digits.resize(count_significant_decimals(digits));
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

/// The year of a valid date, which is taken from the reader.
std::optional<int> take_date(Reader& reader) {
  const int year = reader.read_field(4, 4, 10000);
  const int month = reader.consume_character("-") ? reader.read_field(1, 2, 13) : -1;
  const int day = reader.consume_character("-") ? reader.read_field(1, 2, 32) : -1;
  const bool is_valid =
      year > 0 && month > 0 && day > 0 && (std::chrono::year(year) / month / day).ok();
  return is_valid ? std::optional(year) : std::nullopt;
}

bool take_offset(Reader& reader) {
  if (!reader.consume_character("+-") || reader.read_field(2, 2, 24) < 0) {
    return false;
  }
  return (!reader.consume_character(":") && reader.rest.empty()) ||
         reader.read_field(2, 2, 60) >= 0;
}

/// The kind of what follows the `T` of a timestamp.
std::optional<CellKinds> classify_iso_time_of_day(Reader& reader, int year) {
  if (reader.read_field(2, 2, 24) < 0 || !reader.consume_character(":") ||
      reader.read_field(2, 2, 60) < 0) {
    return std::nullopt;
  }
  const bool has_seconds = reader.consume_character(":");
  if (has_seconds && reader.read_field(2, 2, 60) < 0) {
    return std::nullopt;
  }
  const std::size_t fractional_digit_count = has_seconds && reader.consume_character(".")
                                                 ? count_significant_decimals(reader.read_digits())
                                                 : 0;
  const bool has_offset = !reader.rest.empty() && !reader.consume_character("Z");
  if ((has_offset && !take_offset(reader)) || !reader.rest.empty()) {
    return std::nullopt;
  }
  if (fractional_digit_count <= 6) {
    return has_offset ? offset_timestamp : iso_timestamp;
  }
  const bool fits_nanoseconds =
      fractional_digit_count <= 9 && !has_offset && year > 1677 && year < 2262;
  return fits_nanoseconds ? nano_timestamp : formatted;
}

std::optional<CellKinds> classify_time(std::string_view cell) {
  Reader reader{cell};
  const std::optional<int> year = take_date(reader);
  if (!year) {
    return std::nullopt;
  }
  if (reader.rest.empty()) {
    return date;
  }
  if (reader.consume_character("T")) {
    return classify_iso_time_of_day(reader, *year);
  }
  const bool is_time_of_day = reader.consume_character(" ") && reader.read_field(1, 2, 24) >= 0 &&
                              reader.consume_character(":") && reader.read_field(2, 2, 60) >= 0 &&
                              reader.consume_character(":") && reader.read_field(2, 2, 60) >= 0 &&
                              reader.rest.empty();
  return is_time_of_day ? std::optional(spaced_timestamp) : std::nullopt;
}

/// Digits and punctuation, with at most a short word apart from them: a unit, or a month.
bool is_formatted_value(std::string_view cell) {
  constexpr std::string_view wide_form = "\xef\xbc";  // How full-width digits start in UTF-8.
  const auto touch = [](char left, char right) {
    return (is_letter(left) && is_digit(right)) || (is_digit(left) && is_letter(right));
  };
  const auto digits = std::ranges::count_if(cell, is_digit);
  return (digits > 0 || cell.starts_with(wide_form)) &&
         std::ranges::count_if(cell, is_letter) <= 3 &&
         std::ranges::adjacent_find(cell, touch) == cell.end() &&
         (!is_letter(cell.front()) || (cell.contains(',') && digits > 4));
}

}  // namespace

CellFacts classify_cell(std::string_view cell) {
  if (cell.empty()) {
    return {.kind = null_word};
  }
  if (!is_letter(cell.front())) {
    if (const std::optional<CellFacts> number = classify_number(cell)) {
      return *number;
    }
    if (const std::optional<CellKinds> kind = classify_time(cell)) {
      return {.kind = *kind};
    }
  }
  static constexpr auto words =
      std::to_array<std::pair<std::string_view, CellKinds>>({{"true", boolean},
                                                             {"false", boolean},
                                                             {"null", null_word},
                                                             {"nan", not_finite},
                                                             {"inf", not_finite},
                                                             {"-inf", not_finite},
                                                             {"infinity", not_finite},
                                                             {"-infinity", not_finite}});
  for (const auto& [word, kind] : words) {
    if (cell.size() == word.size() && (cell == word || equals_ignoring_case(cell, word))) {
      return {.kind = kind};
    }
  }
  return {.kind = is_formatted_value(cell) ? formatted : other};
}

bool is_missing_value_word(std::string_view cell) {
  static constexpr std::array words = {"n/a",     "na",  "none", "null", "nil",
                                       "unknown", "tbd", "-",    "--",   "?"};
  return std::ranges::contains(words, to_lower(trim_whitespace(cell)));
}

DoubleFidelity get_double_fidelity(std::string_view number) {
  const std::string digits = get_significant_digits(number);
  number.remove_prefix(number.starts_with('+') ? 1 : 0);
  double value = 0;
  std::from_chars(number.begin(), number.end(), value);
  const auto prints_digits = [&](auto... precision) {
    std::string printed(digits.size() + 32, '\0');
    const char* end = std::to_chars(printed.data(), printed.data() + printed.size(), value,
                                    std::chars_format::scientific, precision...)
                          .ptr;
    return get_significant_digits({printed.data(), end}) == digits;
  };
  if (prints_digits()) {
    return DoubleFidelity::Shortest;
  }
  return prints_digits(static_cast<int>(digits.size()) - 1) ? DoubleFidelity::RoundTrips
                                                            : DoubleFidelity::Changed;
}

std::optional<std::string> get_type_for_kinds(CellKinds kinds, CellForm form) {
  constexpr CellKinds times =
      date | spaced_timestamp | iso_timestamp | offset_timestamp | nano_timestamp;
  if (form == CellForm::Json) {
    return "JSON";
  }
  if (form == CellForm::String && (kinds & ~times) != 0) {
    return "VARCHAR";
  }
  const CellKinds values = kinds & ~null_word;
  if (values == 0) {
    return std::nullopt;
  }
  // dbt does not mix the ways of writing a time.
  static constexpr auto types = std::to_array<std::pair<CellKinds, const char*>>({
      {small_integer, "INTEGER"},
      {small_integer | big_integer, "BIGINT"},
      {integers, "HUGEINT"},
      {not_finite, "VARCHAR"},
      {integers | fraction | not_finite, "DOUBLE"},
      {date, "DATE"},
      {spaced_timestamp, "TIMESTAMP"},
      {iso_timestamp | offset_timestamp, "TIMESTAMP"},
      {iso_timestamp | offset_timestamp | nano_timestamp, "TIMESTAMP_NS"},
      {boolean, "BOOLEAN"},
  });
  for (const auto& [taken, type] : types) {
    if ((values & ~taken) == 0) {
      return type;
    }
  }
  return "VARCHAR";
}

}  // namespace drumlin

#include "value/yaml_scalars.h"

#include <algorithm>
#include <limits>

#include "common/iso8601.h"
#include "common/text.h"
#include "value/operations.h"
#include "value/python/datetime.h"
#include "value/python/errors.h"
#include "value/python/numbers.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view digits = "0123456789_";

/// Whether `text` is `word` in lower case, in upper case or capitalised.
bool matches_keyword(std::string_view text, std::string_view word) {
  return equals_ignoring_case(text, word) &&
         (text.substr(1) == word.substr(1) || text == to_upper(word));
}

std::optional<Value> read_keyword(std::string_view text) {
  if (text.empty() || text == "~" || matches_keyword(text, "null")) {
    return Value::make_none();
  }
  if (matches_keyword(text, "true") || matches_keyword(text, "yes") ||
      matches_keyword(text, "on")) {
    return true;
  }
  if (matches_keyword(text, "false") || matches_keyword(text, "no") ||
      matches_keyword(text, "off")) {
    return false;
  }
  return std::nullopt;
}

std::string remove_underscores(std::string_view text) { return replace_substrings(text, "_", ""); }

std::optional<Value> read_integer_in_base(std::string_view text, int base) {
  constexpr std::string_view hexadecimal = "_0123456789abcdefABCDEF";
  const std::string_view allowed = base == 16 ? hexadecimal : hexadecimal.substr(0, base + 1);
  if (text.empty() || text.find_first_not_of(allowed) != text.npos) {
    return std::nullopt;
  }
  return make_integer(remove_underscores(text), base);
}

/// Parses a base-60 number such as `1:30` or `1:30.5`. `cursor` starts after `integer_part`.
std::optional<Value> read_sexagesimal_number(std::string_view integer_part, TextCursor cursor) {
  Value total = make_integer(remove_underscores(integer_part));
  while (cursor.consume_prefix(":")) {
    const auto part = cursor.read_integer(1, 2);
    if (!part || *part > 59) {
      return std::nullopt;
    }
    total = apply_operator(Operator::Add, apply_operator(Operator::Multiply, total, 60), *part);
  }
  if (cursor.consume_prefix(".")) {
    total = *parse_float(total.to_str() + '.' + remove_underscores(cursor.consume_while(digits)));
  }
  const bool valid = cursor.is_at_end() && (total.is_float() || !integer_part.starts_with('0'));
  return valid ? std::optional(total) : std::nullopt;
}

/// Whether the rest of `cursor` is a decimal point, digits and an optional exponent, which must
/// have a sign.
bool is_fraction(TextCursor cursor) {
  if (!cursor.consume_prefix(".")) {
    return false;
  }
  cursor.consume_while(digits);
  return cursor.is_at_end() ||
         (cursor.consume_one_of("eE") != '\0' && cursor.consume_one_of("+-") != '\0' &&
          !cursor.consume_while(TextCursor::decimal_digits).empty() && cursor.is_at_end());
}

std::optional<Value> read_magnitude(std::string_view text, bool has_sign) {
  TextCursor cursor(text);
  if (text.starts_with('.')) {
    if (matches_keyword(text.substr(1), "inf")) {
      return std::numeric_limits<double>::infinity();
    }
    if (!has_sign && (text == ".nan" || text == ".NaN" || text == ".NAN")) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    if (has_sign || !TextCursor(text.substr(1)).is_at_digit()) {
      return std::nullopt;
    }
  } else if (!cursor.is_at_digit()) {
    return std::nullopt;
  }
  if (cursor.consume_prefix("0x") || cursor.consume_prefix("0b")) {
    return read_integer_in_base(cursor.get_remaining_text(), text[1] == 'x' ? 16 : 2);
  }
  const std::string_view integer_part = cursor.consume_while(digits);
  if (cursor.is_at_end()) {
    return read_integer_in_base(integer_part, integer_part.starts_with('0') ? 8 : 10);
  }
  if (cursor.peek_char() == ':') {
    return read_sexagesimal_number(integer_part, cursor);
  }
  return is_fraction(cursor) ? parse_float(remove_underscores(text)) : std::nullopt;
}

std::optional<Value> read_number(std::string_view text) {
  TextCursor cursor(text);
  const char sign = cursor.consume_one_of("+-");
  const std::optional<Value> magnitude = read_magnitude(cursor.get_remaining_text(), sign != '\0');
  return magnitude && sign == '-' ? negate_value(*magnitude) : magnitude;
}

/// Returns none if `cursor` is at the end, and nullopt if the time zone is malformed.
std::optional<Value> read_zone(TextCursor& cursor) {
  if (cursor.is_at_end()) {
    return Value::make_none();
  }
  cursor.consume_while(" \t");
  if (cursor.consume_prefix("Z")) {
    return make_timezone({});
  }
  const char sign = cursor.consume_one_of("+-");
  const auto hours = cursor.read_integer(1, 2);
  const auto minutes = cursor.consume_prefix(":") ? cursor.read_integer(2, 2) : 0;
  if (sign == '\0' || !hours || !minutes) {
    return std::nullopt;
  }
  return make_timezone(chrono::minutes(*hours * 60 + *minutes) * (sign == '-' ? -1 : 1));
}

std::optional<Value> read_timestamp(std::string_view text) {
  TextCursor cursor(text);
  const auto read_field_after = [&](std::string_view delimiter, std::size_t min_digits) {
    return cursor.consume_prefix(delimiter) ? cursor.read_integer(min_digits, 2) : std::nullopt;
  };
  const auto year = cursor.read_integer(4, 4);
  const auto month = read_field_after("-", 1);
  const auto day = read_field_after("-", 1);
  if (!year || !month || !day) {
    return std::nullopt;
  }
  if (cursor.is_at_end()) {
    return text.size() == 10 ? std::optional(make_date(make_checked_day(*year, *month, *day)))
                             : std::nullopt;
  }
  const bool separated =
      cursor.consume_one_of("Tt") != '\0' || !cursor.consume_while(" \t").empty();
  const auto hour = cursor.read_integer(1, 2);
  const auto minute = read_field_after(":", 2);
  const auto second = read_field_after(":", 2);
  const std::int64_t fraction =
      cursor.consume_prefix(".") ? cursor.read_fraction_microseconds() : 0;
  const std::optional<Value> zone = read_zone(cursor);
  if (!separated || !hour || !minute || !second || !zone || !cursor.is_at_end()) {
    return std::nullopt;
  }
  const chrono::sys_days date = make_checked_day(*year, *month, *day);
  return make_zoned_datetime(date + make_checked_time_of_day(*hour, *minute, *second, fraction),
                             *zone);
}

}  // namespace

std::optional<Value> resolve_plain_scalar(std::string_view text) {
  if (TextCursor(text).consume_one_of("0123456789+-.") == '\0') {
    return text.size() <= 5 ? read_keyword(text) : std::nullopt;
  }
  const std::optional<Value> number = read_number(text);
  return number ? number : read_timestamp(text);
}

Value resolve_tagged_scalar(std::string_view tag, std::string_view text) {
  TextCursor cursor(tag);
  const std::string_view type =
      cursor.consume_prefix("tag:yaml.org,2002:") ? cursor.get_remaining_text() : "";
  std::optional<Value> value;
  if (type == "str") {
    value = text;
  } else if (type == "null") {
    value = Value::make_none();
  } else if (type == "bool") {
    value = read_keyword(to_lower(text));
  } else if (type == "int") {
    value = read_number(text);
    value = value && is_integer(*value) ? value : std::nullopt;
  } else if (type == "float") {
    value = parse_float(remove_underscores(text));
    value = value ? value : read_number(text);
  } else if (type == "timestamp") {
    value = read_timestamp(text);
  } else {
    throw_error("the tag '{}' is not supported; put a value that starts with '!' in quotes", tag);
  }
  if (!value) {
    throw_error("'{}' is not a valid {}", text, type);
  }
  return *value;
}

}  // namespace drumlin

#include "translation/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/text.h"

namespace drumlin::translation {
namespace {

/// The first word of each entry is the canonical name, and the others are its aliases.
constexpr auto date_parts = std::to_array<std::string_view>({
    " year y yy yyy yyyy yr years yrs ",
    " quarter q qtr qtrs quarters ",
    " month mm mon mons months ",
    " week w wk weekofyear woy wy weeks ",
    " weekiso week_iso weekofyeariso weekofyear_iso isoweek ",
    " day d dd days dayofmonth ",
    " dayofweek weekday dow dw ",
    " dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso ",
    " dayofyear yearday doy dy ",
    " yearofweek ",
    " yearofweekiso ",
    " hour h hh hr hours hrs ",
    " minute m mi min minutes mins ",
    " second s sec seconds secs ",
    " millisecond ms msec milliseconds ",
    " microsecond us usec microseconds ",
    " nanosecond ns nsec nanosec nsecond nanoseconds nanosecs nseconds ",
    " epoch_second epoch epoch_seconds ",
    " epoch_millisecond epoch_milliseconds ",
    " epoch_microsecond epoch_microseconds ",
    " epoch_nanosecond epoch_nanoseconds ",
    " timezone_hour tzh ",
    " timezone_minute tzm ",
});

template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

/// The value `digits * 10^exponent`. `digits` has no leading or trailing zeros.
struct DecimalDigits {
  std::string digits;
  std::int64_t exponent = 0;
};

std::optional<DecimalDigits> parse_unsigned_decimal(std::string_view text) {
  DecimalDigits number;
  if (const std::size_t marker = text.find_first_of("eE"); marker != std::string_view::npos) {
    const std::string_view suffix = text.substr(marker + 1);
    const std::optional<int> exponent = parse_integer<int>(suffix.substr(suffix.starts_with('+')));
    if (!exponent) {
      return std::nullopt;
    }
    number.exponent = *exponent;
    text = text.substr(0, marker);
  }
  number.digits = text;
  if (const std::size_t point = text.find('.'); point != std::string_view::npos) {
    number.digits.erase(point, 1);
    number.exponent -= static_cast<std::int64_t>(number.digits.size() - point);
  }
  if (number.digits.empty() || number.digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  while (number.digits.ends_with('0')) {
    number.digits.pop_back();
    ++number.exponent;
  }
  return number.digits.empty() ? DecimalDigits{.digits = "0"} : number;
}

}  // namespace

std::optional<TypedSql> parse_number_literal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::optional<DecimalDigits> number =
      parse_unsigned_decimal(text.substr(is_negative || text.starts_with('+')));
  if (!number) {
    return std::nullopt;
  }
  const std::int64_t scale = std::max<std::int64_t>(-number->exponent, 0);
  const std::int64_t integer_digits =
      std::max<std::int64_t>(std::ssize(number->digits) + number->exponent, 0);
  if (integer_digits + scale > max_precision || scale == max_precision) {
    return TypedSql{.sql = fmt::format("cast('{}' as double)", text), .type = TypeKind::Float};
  }
  std::string value = number->digits;
  value.append(static_cast<std::size_t>(number->exponent + scale), '0');
  const auto precision =
      static_cast<std::size_t>(std::max<std::int64_t>(integer_digits, 1) + scale);
  value.insert(0, precision - value.size(), '0');
  if (scale > 0) {
    value.insert(precision - static_cast<std::size_t>(scale), ".");
  }
  const bool has_sign = is_negative && value != "0";
  return TypedSql{.sql = has_sign ? fmt::format("(-{})", value) : value,
                  .type = Type::make_number(static_cast<int>(precision), static_cast<int>(scale)),
                  .constant = has_sign ? '-' + value : value};
}

TypedSql make_boolean_literal(bool value) {
  const std::string text = value ? "true" : "false";
  return {.sql = text, .type = TypeKind::Boolean, .constant = text};
}

TypedSql make_text_literal(std::string_view text) {
  return {.sql = quote_text(text), .type = TypeKind::Text, .constant = std::string(text)};
}

TypedSql make_integer_literal(std::int64_t value) {
  return *parse_number_literal(std::to_string(value));
}

TypedSql make_null_literal() { return {.sql = "null", .type = TypeKind::Null}; }

std::string quote_text(std::string_view text) {
  std::string literal = '\'' + replace_substrings(text, "'", "''") + '\'';
  if (!text.contains('\0')) {
    return literal;
  }
  // A NUL byte would end the statement.
  return '(' + replace_substrings(literal, std::string_view("\0", 1), "' || chr(0) || '") + ')';
}

std::optional<std::int64_t> get_integer_constant(const TypedSql& value) {
  return value.constant && value.type.is_integer() ? parse_integer<std::int64_t>(*value.constant)
                                                   : std::nullopt;
}

std::optional<std::string_view> find_date_part(std::string_view name) {
  const std::string key = ' ' + to_lower(name) + ' ';
  const auto found =
      std::ranges::find_if(date_parts, [&](std::string_view entry) { return entry.contains(key); });
  if (found == date_parts.end() || name.contains(' ')) {
    return std::nullopt;
  }
  return found->substr(1, found->find(' ', 1) - 1);
}

}  // namespace drumlin::translation

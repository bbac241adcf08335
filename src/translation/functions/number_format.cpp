#include "translation/functions/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "common/text.h"
#include "translation/functions/support.h"

namespace drumlin::translation {
namespace {

enum class SignElement : std::uint8_t { None, PlusOrMinus, SpaceOrMinus };

struct NumberFormat {
  std::string prefix;    ///< The literal before the number.
  std::string suffix;    ///< The literal after the number.
  std::string whole;     ///< `0`, `9` and `,`. An `X` is stored as `9`.
  std::string fraction;  ///< `0` and `9`.
  SignElement sign = SignElement::None;
  bool has_trailing_sign = false;
  bool has_point = false;
  bool has_dollar = false;
  bool is_compact = false;  ///< `FM`
  bool omits_zero = false;  ///< `B`
  bool is_minimal = false;  ///< `TM9`
  bool is_hexadecimal = false;
  bool is_lower_case = false;

  bool has_number() const { return is_minimal || has_point || !whole.empty(); }
  std::size_t count_whole_digits() const {
    return whole.size() - static_cast<std::size_t>(std::ranges::count(whole, ','));
  }
};

/// Reads a digit position or a separator into `format`. Returns false for any other `symbol`.
bool read_digit_element(char symbol, NumberFormat& format) {
  if (format.is_minimal || format.has_trailing_sign || !format.suffix.empty()) {
    return false;
  }
  if (symbol == '0' || symbol == '9') {
    (format.has_point ? format.fraction : format.whole) += symbol;
    return true;
  }
  if (format.has_point) {
    return false;
  }
  if (symbol == 'X' || symbol == 'x') {
    format.is_hexadecimal = true;
    format.is_lower_case = symbol == 'x';
    format.whole += '9';
  } else if (std::string_view(",Gg").contains(symbol) && !format.whole.empty()) {
    format.whole += ',';
  } else if (std::string_view(".Dd").contains(symbol) && !format.is_hexadecimal) {
    format.has_point = true;
  } else {
    return false;
  }
  return true;
}

/// Reads the element or literal at the start of `rest`. Returns its size, or 0 if it is
/// unsupported.
std::size_t read_element(std::string_view rest, NumberFormat& format) {
  const std::string upper = to_upper(rest.substr(0, 3));
  std::string& literal = format.has_number() ? format.suffix : format.prefix;
  if (read_digit_element(rest.front(), format)) {
    return 1;
  }
  if ((upper.starts_with('S') || upper.starts_with("MI")) && format.sign == SignElement::None) {
    format.sign = upper.starts_with('S') ? SignElement::PlusOrMinus : SignElement::SpaceOrMinus;
    format.has_trailing_sign = format.has_number();
    return upper.starts_with('S') ? 1 : 2;
  }
  if (rest.front() == '"' && rest.substr(1).contains('"')) {
    const std::size_t end = rest.find('"', 1);
    literal += rest.substr(1, end - 1);
    return end + 1;
  }
  if (std::string_view(";:-=/() ").contains(rest.front())) {
    literal += rest.front();
    return 1;
  }
  if (format.has_number()) {
    return 0;
  }
  if (upper == "TM9") {
    format.is_minimal = true;
    return 3;
  }
  if (upper.starts_with("FM")) {
    format.is_compact = !format.is_compact;
    return 2;
  }
  format.has_dollar |= upper.starts_with('$');
  format.omits_zero |= upper.starts_with('B');
  return upper.starts_with('$') || upper.starts_with('B') ? 1 : 0;
}

std::optional<NumberFormat> read_format(const FunctionCall& call, std::string_view text) {
  NumberFormat format;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t size = read_element(rest, format);
    if (size == 0) {
      call.reject(fmt::format("the number format '{}' is not supported at '{}'", text, rest));
      return std::nullopt;
    }
    rest.remove_prefix(size);
  }
  if (!format.has_number() || format.fraction.size() >= max_precision) {
    call.reject(
        fmt::format("the number format '{}' must have digit positions, and fewer than {} "
                    "after the point",
                    text, max_precision));
    return std::nullopt;
  }
  return format;
}

/// Returns a template for the whole part, given its digits without leading zeros as `$1`.
std::string print_whole_part(const NumberFormat& format) {
  const std::string positions = replace_substrings(format.whole, ",", "");
  if (positions.empty()) {
    return "''";
  }
  const std::size_t optional_count =
      std::min(positions.find('0'), positions.size() - (format.omits_zero ? 0 : 1));
  const std::string padded = fmt::format("lpad($1, greatest(length($1), {})::integer, '0')",
                                         positions.size() - optional_count);
  std::vector<std::string> groups;
  std::size_t start = 1;
  for (const std::string& group : split_string(format.whole, ",")) {
    groups.push_back(fmt::format("substr(lpad({}, {}, ' '), {}, {})", padded, positions.size(),
                                 start, group.size()));
    start += group.size();
  }
  return fmt::format("ltrim({}, ' ,')", join_strings(groups, " || ',' || "));
}

/// Returns a template for the point and the fractional part, given its digits as `$2`.
std::string print_fraction(const NumberFormat& format) {
  if (!format.has_point) {
    return "''";
  }
  const std::size_t required_count = format.fraction.rfind('0') + 1;  // npos wraps to 0
  return fmt::format("'.' || left($2, {}) || rpad(rtrim(substr($2, {}), '0'), {}, ' ')",
                     required_count, required_count + 1, format.fraction.size() - required_count);
}

/// Returns the unsigned digits and separators of the placeholder `value`, without left padding.
TypedSql print_magnitude(const FunctionCall& call, const NumberFormat& format,
                         const TypedSql& value) {
  const TypedSql magnitude = call.expand("abs($1)", value.type, {value});
  if (format.is_minimal) {
    return call.cast(magnitude, TypeKind::Text);
  }
  const Type rounded_type =
      Type::make_number(max_precision, static_cast<int>(format.fraction.size()));
  TypedSql text = call.cast(call.cast(magnitude, rounded_type), TypeKind::Text);
  if (format.is_hexadecimal) {
    // Without a sign element, a negative number is printed in two's complement.
    text = call.expand(
        fmt::format("{}(case when $1 < 0 then {} else hex($1::hugeint) end)",
                    format.is_lower_case ? "lower" : "upper",
                    format.sign == SignElement::None
                        ? fmt::format("right(hex($1::hugeint), {})", format.count_whole_digits())
                        : "hex(-$1::hugeint)"),
        TypeKind::Text, {call.cast(value, rounded_type)});
  }
  std::string overflow = format.whole + (format.has_point ? "." : "") + format.fraction;
  std::ranges::replace_if(
      overflow, [](char symbol) { return symbol == '0' || symbol == '9'; }, '#');
  return call.expand(
      fmt::format("case when length($1) > {} then '{}' when $1 is not null then {} || {} end",
                  format.count_whole_digits(), overflow, print_whole_part(format),
                  print_fraction(format)),
      TypeKind::Text,
      {call.expand("ltrim(split_part($1, '.', 1), '0')", TypeKind::Text, {text}),
       call.expand("split_part($1, '.', 2)", TypeKind::Text, {text})});
}

std::string make_digit_pattern(const NumberFormat& format) {
  if (format.is_minimal) {
    return R"(\d*\.?\d*)";
  }
  const std::string_view digit = format.is_hexadecimal ? "[0-9a-f]" : R"(\d)";
  const auto convert_positions = [&](std::string_view positions) {
    std::string pattern;
    for (const char position : positions) {
      pattern += position == ',' ? "," : digit;
      pattern += position == '0' ? "" : "?";
    }
    return pattern;
  };
  std::string whole = "0*" + convert_positions(format.whole);
  if (!format.has_point) {
    return whole;
  }
  return fmt::format(R"({}(?:\.{}){})", whole, convert_positions(format.fraction),
                     format.fraction.contains('0') ? "" : "?");
}

}  // namespace

TypedSql format_number(const FunctionCall& call, std::string_view format_text) {
  const std::optional<NumberFormat> format = read_format(call, format_text);
  if (!format) {
    return make_null_literal();
  }
  if (format->is_minimal && call[0].type.is(TypeKind::Float)) {
    return call.reject("the format TM9 is not supported for a FLOAT");
  }
  const bool has_sign = format->sign != SignElement::None || !format->is_hexadecimal;
  std::string_view positive_sign = format->sign == SignElement::None ? "" : " ";
  if (format->sign == SignElement::PlusOrMinus) {
    positive_sign = "+";
  }
  const std::string sign =
      has_sign ? fmt::format("case when $1 < 0 then '-' else '{}' end", positive_sign) : "''";
  // The default sign and a leading `S` are next to the first digit. Other signs have a position.
  const bool is_sign_adjacent =
      !format->has_trailing_sign && format->sign != SignElement::SpaceOrMinus;
  std::string text = fmt::format("{} || '{}' || $2", is_sign_adjacent ? sign : "''",
                                 format->has_dollar ? "$" : "");
  if (!format->is_minimal) {
    const std::size_t width = format->whole.size() + format->fraction.size() +
                              (format->has_point ? 1U : 0U) + (format->has_dollar ? 1U : 0U) +
                              (has_sign && is_sign_adjacent ? 1U : 0U);
    text = fmt::format("lpad({}, {}, ' ')", text, width);
  }
  if (!is_sign_adjacent) {
    text = format->has_trailing_sign ? text + " || " + sign : sign + " || " + text;
  }
  if (format->is_compact) {
    text = fmt::format("replace({}, ' ', '')", text);
  }
  const TypedSql value = make_placeholder(call, 0);
  return substitute_arguments(
      call, call.expand(fmt::format("{} || {} || {}", quote_text(format->prefix), text,
                                    quote_text(format->suffix)),
                        TypeKind::Text, {value, print_magnitude(call, *format, value)}));
}

TypedSql parse_number(const FunctionCall& call, std::string_view format_text, const Type& type) {
  const std::optional<NumberFormat> format = read_format(call, format_text);
  if (!format) {
    return make_null_literal();
  }
  const std::string_view sign = format->sign == SignElement::PlusOrMinus ? "[+-]" : "[+-]?";
  const std::string pattern =
      fmt::format(R"((?i)^\s*\Q{}\E({}) *{} *({})({})\Q{}\E\s*$)",
                  replace_substrings(format->prefix, R"(\E)", R"(\E\\E\Q)"),
                  format->has_trailing_sign ? "" : sign, format->has_dollar ? R"(\$)" : "",
                  make_digit_pattern(*format), format->has_trailing_sign ? sign : "",
                  replace_substrings(format->suffix, R"(\E)", R"(\E\\E\Q)"));
  const TypedSql parts{
      .sql = fmt::format("regexp_extract($1, {}, ['leading', 'digits', 'trailing'])",
                         quote_text(pattern)),
      .type = TypeKind::Text};
  const std::string digits = "replace(struct_extract($1, 'digits'), ',', '')";
  const TypedSql text = call.expand(
      fmt::format(
          "case when regexp_matches({0}, '[^.]') then struct_extract($1, 'leading') || "
          "struct_extract($1, 'trailing') || {1} end",
          digits,
          format->is_hexadecimal ? fmt::format("try_cast('0x' || {} as hugeint)", digits) : digits),
      TypeKind::Text, {parts});
  return complete_conversion(
      call, call.try_cast(text, type),
      fmt::format("{} by the format {}", render_snowflake_type(type), format_text));
}

}  // namespace drumlin::translation

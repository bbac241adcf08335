#include "value/python/format_spec.h"

#include <cmath>

#include "common/text.h"
#include "value/operations.h"
#include "value/python/decimal.h"
#include "value/python/errors.h"
#include "value/python/integer.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

constexpr std::int64_t max_float_precision = 10'000;

bool is_one_of(char character, std::string_view set) { return set.contains(character); }

[[noreturn]] void reject_format_code(const Value& value, char type) {
  throw_error("Unknown format code '{}' for object of type '{}'", type, value.get_type_name());
}

FormatSpec parse_format_spec(std::string_view text, const Value& value) {
  FormatSpec spec;
  TextCursor cursor(text);
  const std::size_t first_size = get_byte_offset(text, 1);
  const bool has_fill = first_size < text.size() && is_one_of(text[first_size], "<>=^");
  if (has_fill) {
    spec.fill = cursor.consume_chars(first_size);
  }
  spec.align = cursor.consume_one_of("<>=^");
  spec.sign = cursor.consume_one_of("+- ");
  spec.no_negative_zero = cursor.consume_prefix("z");
  spec.alternate = cursor.consume_prefix("#");
  if (!has_fill && cursor.consume_prefix("0")) {
    spec.fill = "0";
    spec.align = spec.align == '\0' && !value.is_string() ? '=' : spec.align;
  }
  spec.width = read_size(cursor).value_or(0);
  spec.grouping = cursor.consume_one_of(",_");
  const bool has_point = cursor.consume_prefix(".");
  spec.precision = has_point ? read_size(cursor) : std::nullopt;
  spec.type = cursor.peek_char();
  if (cursor.get_remaining_text().size() > 1 || (has_point && !spec.precision)) {
    throw_error("Invalid format specifier '{}' for object of type '{}'", text,
                value.get_type_name());
  }
  return spec;
}

std::string pad_to_width(std::string_view prefix, std::string_view body, const FormatSpec& spec,
                         char align) {
  const std::int64_t margin =
      spec.width - static_cast<std::int64_t>(prefix.size() + count_code_points(body));
  if (align == '=') {
    return fmt::format("{}{}{}", prefix, repeat_text(spec.fill, margin), body);
  }
  const std::int64_t left = align == '<' ? 0 : align == '^' ? margin / 2 : margin;
  return fmt::format("{}{}{}{}", repeat_text(spec.fill, left), prefix, body,
                     repeat_text(spec.fill, margin - left));
}

/// Inserts `separator` between each `group` digits, and pads with leading zeros to `width`.
std::string group_digits(std::string_view digits, char separator, std::size_t group,
                         std::int64_t width) {
  std::string reversed;
  for (std::size_t index = 0; index < digits.size() || std::ssize(reversed) < width; ++index) {
    if (index > 0 && index % group == 0) {
      reversed += separator;
    }
    reversed += index < digits.size() ? digits[digits.size() - 1 - index] : '0';
  }
  return {reversed.rbegin(), reversed.rend()};
}

/// Adds the sign, radix prefix, grouping and padding to the digits in `body`.
std::string apply_number_layout(bool negative, std::string body, const FormatSpec& spec) {
  const bool has_radix = is_one_of(spec.type, "boxX");
  std::string prefix = negative ? "-" : spec.sign == '+' ? "+" : spec.sign == ' ' ? " " : "";
  if (has_radix && spec.alternate) {
    prefix += {'0', spec.type};
  }
  if (is_one_of(spec.type, "XEFG")) {
    body = to_upper(body);
  }
  if ((spec.grouping == ',' && has_radix) ||
      (spec.grouping != '\0' && is_one_of(spec.type, "nc"))) {
    throw_error("Cannot specify '{}' with '{}'.", spec.grouping, spec.type);
  }
  TextCursor cursor(body);
  const std::string_view integer_part = has_radix
                                            ? cursor.consume_chars(body.size())
                                            : cursor.consume_while(TextCursor::decimal_digits);
  if (spec.grouping != '\0' && !integer_part.empty()) {
    const bool pads_with_zeros = spec.fill == "0" && spec.align == '=';
    const std::int64_t digit_width =
        spec.width - std::ssize(prefix) - std::ssize(cursor.get_remaining_text());
    body = group_digits(integer_part, spec.grouping, has_radix ? 4 : 3,
                        pads_with_zeros ? digit_width : 0)
               .append(cursor.get_remaining_text());
  }
  return pad_to_width(prefix, body, spec, spec.align == '\0' ? '>' : spec.align);
}

std::string encode_code_point(std::int64_t number) {
  if (number < 0 || number > 0x10FFFF || (number >= 0xD800 && number <= 0xDFFF)) {
    throw_error("{} is not a valid Unicode code point", number);
  }
  std::string text;
  append_code_point(text, static_cast<char32_t>(number));
  return text;
}

std::string format_integer(const Value& number, const FormatSpec& spec) {
  if (spec.type != '\0' && !is_one_of(spec.type, "bcdoxXn")) {
    reject_format_code(number, spec.type);
  }
  if (spec.precision || spec.no_negative_zero ||
      (spec.type == 'c' && (spec.sign != '\0' || spec.alternate))) {
    throw_error("This option is not allowed in an integer format specifier");
  }
  if (spec.type == 'c') {
    return apply_number_layout(false, encode_code_point(number.as_int()), spec);
  }
  const int base = spec.type == 'b'             ? 2
                   : spec.type == 'o'           ? 8
                   : is_one_of(spec.type, "xX") ? 16
                                                : 10;
  const std::string digits = format_integer_digits(number, base);
  return apply_number_layout(compare_integers(number, 0) < 0,
                             repeat_text("0", spec.min_digits - std::ssize(digits)) + digits, spec);
}

std::string format_float_digits(double number, char type, std::int64_t precision, bool alternate) {
  return fmt::format(
      fmt::runtime(fmt::format("{{:{}.{}{}}}", alternate ? "#" : "", precision, type)), number);
}

/// Like `g`, but a number in positional notation always has a digit after its point.
std::string format_untyped_float(double number, const FormatSpec& spec) {
  if (!spec.precision || !std::isfinite(number)) {
    const std::string text = format_float_repr(number);
    return spec.alternate && !text.contains('.') ? replace_substrings(text, "e", ".e") : text;
  }
  const std::int64_t digits = std::max<std::int64_t>(*spec.precision, 1);
  const std::string scientific = format_float_digits(number, 'e', digits - 1, spec.alternate);
  const std::size_t exponent_offset = scientific.find('e');
  if (std::stoi(scientific.substr(exponent_offset + 1)) == digits - 1) {
    std::string_view mantissa = std::string_view(scientific).substr(0, exponent_offset);
    if (!spec.alternate && mantissa.contains('.')) {
      mantissa = strip_text(strip_text(mantissa, "0", Sides::Right), ".", Sides::Right);
    }
    return std::string(mantissa) + scientific.substr(exponent_offset);
  }
  const std::string text = format_float_digits(number, 'g', digits, spec.alternate);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

std::string format_float_body(double number, const FormatSpec& spec) {
  if (spec.type == '\0') {
    return format_untyped_float(number, spec);
  }
  const std::int64_t precision = spec.precision.value_or(6);
  if (spec.type == '%') {
    return format_float_digits(number * 100, 'f', precision, spec.alternate) + '%';
  }
  const char type = is_one_of(spec.type, "eE") ? 'e' : is_one_of(spec.type, "fF") ? 'f' : 'g';
  return format_float_digits(number, type, precision, spec.alternate);
}

std::string format_decimal_body(Decimal number, const FormatSpec& spec) {
  if (is_one_of(spec.type, "fF%")) {
    number.exponent += spec.type == '%' ? 2 : 0;
    const Decimal rounded = spec.precision ? number.with_exponent(-*spec.precision) : number;
    return rounded.to_positional_string() + (spec.type == '%' ? "%" : "");
  }
  if (is_one_of(spec.type, "eE")) {
    number = spec.precision ? number.with_precision(*spec.precision + 1) : number;
    const std::int64_t first = number.get_adjusted_exponent();
    number.exponent -= first;
    const Decimal rounded = spec.precision ? number.with_exponent(-*spec.precision) : number;
    const bool padded_zero = spec.precision && !number.coefficient.is_truthy();
    return fmt::format("{}e{:+}", rounded.to_positional_string(),
                       first + (padded_zero ? *spec.precision : 0));
  }
  if (spec.precision) {
    number = number.with_precision(std::max<std::int64_t>(*spec.precision, 1));
  }
  return spec.type == '\0' ? number.to_unsigned_string() : to_lower(number.to_unsigned_string());
}

}  // namespace

std::optional<std::int64_t> read_size(TextCursor& cursor) {
  const std::optional<int> size = cursor.read_integer(1, 8);
  if (cursor.is_at_digit()) {
    throw_error("Too many decimal digits in format string");
  }
  return size;
}

std::string format_text(std::string_view text, const FormatSpec& spec) {
  if (spec.precision) {
    text = text.substr(0, get_byte_offset(text, *spec.precision));
  }
  return pad_to_width("", text, spec, spec.align == '\0' ? '<' : spec.align);
}

std::string format_number(const Value& number, const FormatSpec& spec) {
  const bool has_float_type = is_one_of(spec.type, "eEfFgG%");
  if (is_integer(number) && !has_float_type) {
    return format_integer(number, spec);
  }
  if (!has_float_type && spec.type != '\0' && spec.type != 'n') {
    reject_format_code(number, spec.type);
  }
  if (spec.precision > max_float_precision) {
    throw_error("the precision is larger than the limit of {}", max_float_precision);
  }
  const double approximate = number.as_float();
  const std::optional<Decimal> exact =
      is_decimal(number) ? Decimal::from_value(number) : std::nullopt;
  const std::string body = exact                ? format_decimal_body(*exact, spec)
                           : is_decimal(number) ? compute_absolute_value(number).to_str()
                                                : format_float_body(std::abs(approximate), spec);
  const bool rounds_to_zero = body.find_first_of("123456789nN") >= body.find_first_of("eE");
  const bool negative = std::signbit(approximate) && !std::isnan(approximate);
  return apply_number_layout(negative && !(spec.no_negative_zero && rounds_to_zero), body, spec);
}

std::string convert_to_text(const Value& value, char conversion) {
  if (!is_one_of(conversion, "sra")) {
    throw_error("Unknown conversion specifier {}", conversion);
  }
  return conversion == 's'   ? value.to_str()
         : conversion == 'r' ? value.to_repr()
                             : escape_non_ascii(value.to_repr());
}

std::string format_value(const Value& value, std::string_view spec) {
  if (spec.empty()) {
    return value.to_str();
  }
  if (is_number(value)) {
    return format_number(value, parse_format_spec(spec, value));
  }
  if (value.is_object() && value.as_object().get_attribute("strftime").is_object()) {
    return call_method(value, "strftime", {.positional = {spec}}).to_str();
  }
  if (!value.is_string()) {
    require_defined(value);
    throw_error("unsupported format string passed to {}.__format__", value.get_type_name());
  }
  const FormatSpec parsed = parse_format_spec(spec, value);
  if (parsed.type != '\0' && parsed.type != 's') {
    reject_format_code(value, parsed.type);
  }
  if (parsed.align == '=' || parsed.sign != '\0' || parsed.grouping != '\0' || parsed.alternate ||
      parsed.no_negative_zero) {
    throw_error("'{}' has an option that is not allowed in a string format specifier", spec);
  }
  return format_text(value.as_string(), parsed);
}

}  // namespace drumlin

#include "value/operations.h"
#include "value/python/errors.h"
#include "value/python/format_spec.h"
#include "value/python/limits.h"
#include "value/python/numbers.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

std::string format_conversion(const Value& value, FormatSpec spec) {
  const auto is_type = [&](std::string_view types) { return types.contains(spec.type); };
  if (is_type("srac")) {
    spec.fill = " ";
    if (spec.type != 'c') {
      return format_text(convert_to_text(value, spec.type), spec);
    }
    spec.precision.reset();
    const bool is_character = value.is_string() && get_length(value) == 1;
    return format_text(is_character ? value.as_string() : format_value(value.as_int(), "c"), spec);
  }
  if (!is_type("diuoxXeEfFgG")) {
    throw_error("unsupported format character '{}'", spec.type);
  }
  require_defined(value);
  if (is_type("oxX") ? !is_integer(value) : !is_number(value)) {
    throw_error("%{} format: {} is required, not {}", spec.type,
                is_type("oxX") ? "an integer" : "a real number", value.get_type_name());
  }
  if (is_type("eEfFgG")) {
    return format_number(value.as_float(), spec);
  }
  spec.min_digits = std::exchange(spec.precision, std::nullopt).value_or(0);
  spec.type = is_type("iu") ? 'd' : spec.type;
  return format_number(to_integer(value), spec);
}

class PercentFormatter {
 public:
  PercentFormatter(std::string_view format, const Value& values)
      : cursor_(format),
        values_(values),
        items_(values.get_kind() == Value::Kind::Tuple ? values.as_list() : List{values}) {}

  std::string expand_format() {
    std::string text(cursor_.consume_until("%"));
    for (; cursor_.consume_prefix("%"); text += cursor_.consume_until("%")) {
      text += cursor_.consume_prefix("%") ? "%" : expand_field();
      check_text_size(text.size());
    }
    // Python does not require a single subscriptable argument to be consumed.
    const bool allows_unused_values =
        is_mapping(values_) || values_.get_kind() == Value::Kind::List || values_.is_undefined();
    if (consumed_count_ < items_.size() && !allows_unused_values) {
      throw_error("not all arguments converted during string formatting");
    }
    return text;
  }

 private:
  std::string expand_field() {
    const std::optional<Value> named =
        cursor_.consume_prefix("(") ? std::optional(read_named_value()) : std::nullopt;
    const std::string_view flags = cursor_.consume_while("-+ #0");
    FormatSpec spec{.sign = flags.contains('+')   ? '+'
                            : flags.contains(' ') ? ' '
                                                  : '\0',
                    .alternate = flags.contains('#'),
                    .width = read_width_or_precision()};
    spec.align = flags.contains('-') || spec.width < 0 ? '<' : flags.contains('0') ? '=' : '>';
    spec.fill = spec.align == '=' ? "0" : " ";
    spec.width = std::abs(spec.width);
    if (cursor_.consume_prefix(".")) {
      spec.precision = std::max<std::int64_t>(read_width_or_precision(), 0);
    }
    cursor_.consume_one_of("hlL");
    if (cursor_.is_at_end()) {
      throw_error("incomplete format");
    }
    spec.type = cursor_.consume_chars(1).front();
    return format_conversion(named ? *named : consume_item(), spec);
  }

  Value read_named_value() {
    const Value key = cursor_.consume_until(")");
    if (!cursor_.consume_prefix(")") || !is_mapping(values_)) {
      throw Error(is_mapping(values_) ? "incomplete format key" : "format requires a mapping");
    }
    if (!contains_item(values_, key)) {
      throw_error("the format string needs a value named {}", key.to_repr());
    }
    consumed_count_ = items_.size();
    return resolve_item(values_, key);
  }

  std::int64_t read_width_or_precision() {
    return cursor_.consume_prefix("*") ? std::max(consume_item().as_int(), -INT64_MAX)
                                       : read_size(cursor_).value_or(0);
  }

  const Value& consume_item() {
    if (consumed_count_ == items_.size()) {
      throw_error("not enough arguments for format string");
    }
    return items_[consumed_count_++];
  }

  TextCursor cursor_;
  const Value& values_;
  List items_;
  std::size_t consumed_count_ = 0;
};

}  // namespace

std::string apply_percent_format(std::string_view format, const Value& values) {
  return PercentFormatter(format, values).expand_format();
}

}  // namespace drumlin

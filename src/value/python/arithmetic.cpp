#include <algorithm>
#include <array>
#include <cmath>

#include "value/operations.h"
#include "value/python/decimal.h"
#include "value/python/errors.h"
#include "value/python/integer.h"
#include "value/python/limits.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

using enum Operator;

double to_float_operand(const Value& number) {
  const double converted = number.as_float();
  if (std::isinf(converted) && !number.is_float()) {
    throw_error("int too large to convert to float");
  }
  return converted;
}

double compute_float_power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) {
    return result;
  }
  if (base == 0) {
    throw_error("zero cannot be raised to a negative power");
  }
  throw Error(std::isnan(result) ? "the result would be a complex number, which is not supported"
                                 : "numerical result out of range");
}

double compute_float_modulo(double left, double right) {
  const double remainder = std::fmod(left, right);
  if (remainder == 0) {
    return std::copysign(0.0, right);
  }
  return (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

double floor_divide_floats(double left, double right) {
  const double remainder = std::fmod(left, right);
  const bool rounded_up = remainder != 0 && (remainder < 0) != (right < 0);
  const double quotient = (left - remainder) / right - (rounded_up ? 1 : 0);
  const double floored = std::floor(quotient);
  return quotient == 0 ? std::copysign(0.0, left / right)
                       : floored + (quotient - floored > 0.5 ? 1 : 0);
}

double apply_float_operator(Operator operation, double left, double right) {
  switch (operation) {
    case Add:
      return left + right;
    case Subtract:
      return left - right;
    case Multiply:
      return left * right;
    case Divide:
      return left / right;
    case FloorDivide:
      return floor_divide_floats(left, right);
    case Modulo:
      return compute_float_modulo(left, right);
    case Power:
      return compute_float_power(left, right);
  }
  std::unreachable();
}

bool is_int_or_float(const Value& value) { return value.is_float() || is_integer(value); }

Value apply_numeric_operator(Operator operation, const Value& left, const Value& right) {
  if ((operation == Divide || operation == FloorDivide || operation == Modulo) &&
      !right.is_truthy()) {
    throw_error("division by zero");
  }
  if (left.is_float() || right.is_float() || (operation == Power && right.as_float() < 0)) {
    return apply_float_operator(operation, to_float_operand(left), to_float_operand(right));
  }
  return apply_integer_operator(operation, left, right);
}

Value make_same_kind_sequence(const Value& prototype, List items) {
  return prototype.get_kind() == Value::Kind::Tuple ? Value::make_tuple(std::move(items))
                                                    : std::move(items);
}

bool is_sequence(const Value& value) { return value.is_string() || value.is_list(); }

Value concatenate_sequences(const Value& left, const Value& right) {
  if (left.is_string()) {
    check_text_size(left.as_string().size() + right.as_string().size());
    return left.as_string() + right.as_string();
  }
  check_item_count(left.as_list().size() + right.as_list().size());
  List items = left.as_list();
  items.insert(items.end(), right.as_list().begin(), right.as_list().end());
  return make_same_kind_sequence(left, std::move(items));
}

Value repeat_sequence(const Value& sequence, std::int64_t repeat_count) {
  if (sequence.is_string()) {
    return repeat_text(sequence.as_string(), repeat_count);
  }
  const List& part = sequence.as_list();
  const std::size_t copies = std::max<std::int64_t>(repeat_count, 0);
  check_item_count(part.size(), copies);
  List items;
  while (items.size() < part.size() * copies) {
    items.insert(items.end(), part.begin(), part.end());
  }
  return make_same_kind_sequence(sequence, std::move(items));
}

/// Returns undefined if the operand types do not support `operation`.
Value apply_non_numeric_operator(Operator operation, const Value& left, const Value& right) {
  if (operation == Add && is_sequence(left) && left.get_kind() == right.get_kind()) {
    return concatenate_sequences(left, right);
  }
  if (operation == Multiply && is_sequence(left) && is_integer(right)) {
    return repeat_sequence(left, right.as_int());
  }
  if (operation == Multiply && is_integer(left) && is_sequence(right)) {
    return repeat_sequence(right, left.as_int());
  }
  if (operation == Modulo && left.is_string()) {
    return apply_percent_format(left.as_string(), right);
  }
  Value result =
      left.is_object() ? left.as_object().apply_operator(operation, right, false) : Value();
  return result.is_undefined() && right.is_object()
             ? right.as_object().apply_operator(operation, left, true)
             : result;
}

std::partial_ordering compare_numbers(const Value& left, const Value& right) {
  if (is_integer(left) && is_integer(right)) {
    return compare_integers(left, right);
  }
  // Conversion to double preserves order, but may make different numbers equal.
  const std::partial_ordering approximate_order = left.as_float() <=> right.as_float();
  if (approximate_order != 0 || (left.is_float() && right.is_float())) {
    return approximate_order;
  }
  const std::optional<Decimal> a = Decimal::from_value(left);
  const std::optional<Decimal> b = Decimal::from_value(right);
  if (a && b) {
    return *a <=> *b;
  }
  return (a ? 0 : left.as_float()) <=> (b ? 0 : right.as_float());
}

std::partial_ordering compare_lists(const List& left, const List& right) {
  const DepthGuard guard;
  const auto [a, b] = std::ranges::mismatch(left, right);
  return a != left.end() && b != right.end() ? compare_values(*a, *b)
                                             : left.size() <=> right.size();
}

}  // namespace

bool is_number(const Value& value) { return is_int_or_float(value) || is_decimal(value); }

Value apply_operator(Operator operation, const Value& left, const Value& right) {
  if (is_int_or_float(left) && is_int_or_float(right)) {
    return apply_numeric_operator(operation, left, right);
  }
  Value result = apply_non_numeric_operator(operation, left, right);
  if (result.is_undefined()) {
    require_defined(left);
    require_defined(right);
    if (operation == Add && is_sequence(left)) {
      throw_error("can only concatenate {0} (not \"{1}\") to {0}", left.get_type_name(),
                  right.get_type_name());
    }
    constexpr std::array symbols = {"+", "-", "*", "/", "//", "%", "**"};
    throw_error("unsupported operand type(s) for {}: '{}' and '{}'",
                symbols[static_cast<std::size_t>(operation)], left.get_type_name(),
                right.get_type_name());
  }
  return result;
}

Value negate_value(const Value& value) {
  if (is_decimal(value) && !value.is_truthy()) {
    return compute_absolute_value(value);
  }
  if (is_int_or_float(value)) {
    return apply_numeric_operator(Multiply, value, -1);
  }
  require_defined(value);
  Value result =
      value.is_object() ? value.as_object().apply_operator(Multiply, -1, false) : Value();
  if (result.is_undefined()) {
    throw_error("bad operand type for unary -: '{}'", value.get_type_name());
  }
  return result;
}

std::partial_ordering compare_values(const Value& left, const Value& right) {
  if (left.is_string() && right.is_string()) {
    return left.as_string() <=> right.as_string();
  }
  if (is_number(left) && is_number(right)) {
    return compare_numbers(left, right);
  }
  if (left.is_list() && left.get_kind() == right.get_kind()) {
    return compare_lists(left.as_list(), right.as_list());
  }
  if (const auto order =
          left.is_object() ? left.as_object().compare_to_value(right) : std::nullopt) {
    return *order;
  }
  if (const auto order =
          right.is_object() ? right.as_object().compare_to_value(left) : std::nullopt) {
    return 0 <=> *order;
  }
  require_defined(left);
  require_defined(right);
  throw_error("ordering is not supported between instances of '{}' and '{}'", left.get_type_name(),
              right.get_type_name());
}

}  // namespace drumlin

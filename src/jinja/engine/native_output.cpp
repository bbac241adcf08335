#include "jinja/engine/native_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "jinja/engine/source_text.h"
#include "value/operations.h"

namespace drumlin::engine {
namespace {

using Kind = ExpressionKind;

/// Jinja folds constant expressions at compile time, so they render as text.
bool is_constant(const Expression& expression) {
  static constexpr std::array<std::string_view, 6> runtime_filters{
      "map", "select", "reject", "selectattr", "rejectattr", "random"};
  const Kind kind = expression.kind;
  if (kind == Kind::Name || kind == Kind::Call ||
      (kind == Kind::Filter && std::ranges::contains(runtime_filters, expression.name))) {
    return false;
  }
  return std::ranges::all_of(expression.operands,
                             [](const Expression* operand) { return is_constant(*operand); });
}

/// False if `expression` contains `true`, `false` or `none` in lower case, which are not Python
/// literals.
bool has_python_keyword_case(const Expression& expression) {
  const bool is_keyword = expression.constant.is_bool() || expression.constant.is_none();
  return (!is_keyword || *expression.position < 'a') &&
         std::ranges::all_of(expression.operands, [](const Expression* operand) {
           return has_python_keyword_case(*operand);
         });
}

/// Adds digits on both sides of the decimal point, because Python also accepts `.5` and `5.`.
std::string normalize_decimal_point(std::string_view text) {
  std::string number(text);
  const std::size_t point = number.find('.');
  if (point == std::string::npos ||
      number.find_first_not_of("+-0123456789.") != std::string::npos ||
      number.find_first_of("0123456789") == std::string::npos) {
    return number;
  }
  return number.insert(point, point == 0 || number[point - 1] < '0' ? "0" : "") + "0";
}

/// Parses `text` as a Python literal. Returns `text` unchanged if it is not one.
Value parse_python_literal(const Value& text) {
  try {
    const ProgramPtr program = parse_standalone_expression(std::make_shared<Source>(
        Source{.text = normalize_decimal_point(trim_whitespace(text.as_string()))}));
    const Expression& expression = *program->main.body.statements[0]->value;
    return has_python_keyword_case(expression) ? evaluate_literal(expression).value_or(text) : text;
  } catch (const Error&) {
    return text;
  }
}

}  // namespace

void NativeOutput::add_value(const Value& value, const Expression& origin) {
  ++fragment_count_;
  last_ = value;
  origin_ = &origin;
}

Value NativeOutput::mark_conversion(const Value& value, Conversion conversion) {
  return conversions_.emplace_back(value.to_str(), conversion).first;
}

Value NativeOutput::get_result(std::string rendered, const Source& source) const {
  if (fragment_count_ != 1 || last_.is_undefined()) {
    return rendered;
  }
  // A marked string is matched by identity, which survives assignments and conditional expressions.
  const auto marked = std::ranges::find_if(
      conversions_, [&](const auto& mark) { return mark.first.is_identical_to(last_); });
  if (marked == conversions_.end()) {
    return is_constant(*origin_) ? Value(std::move(rendered)) : last_;
  }
  const Conversion conversion = marked->second;
  Value value = conversion == Conversion::Text ? last_ : parse_python_literal(last_);
  if ((conversion == Conversion::Bool && !value.is_bool()) ||
      (conversion == Conversion::Number && (!is_number(value) || value.is_bool()))) {
    throw make_located_error(source, origin_->position,
                             fmt::format("Could not convert value '{}' into type '{}'", rendered,
                                         conversion == Conversion::Bool ? "bool" : "number"));
  }
  return value;
}

}  // namespace drumlin::engine

#include <array>

#include "jinja/engine/builtins.h"
#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/numbers.h"
#include "value/python/strings.h"

namespace drumlin::engine {
namespace {

template <auto Predicate>
Value apply_predicate_test(const Value& input, const Arguments& arguments) {
  require_no_arguments("this test", arguments);
  return std::invoke(Predicate, input);
}

template <Comparison Operation>
Value apply_comparison_test(const Value& input, const Arguments& arguments) {
  return satisfies_comparison(Operation, input, arguments.bind_parameters("test", {"other"})[0]);
}

bool is_defined(const Value& value) { return !value.is_undefined(); }
bool is_true(const Value& value) { return value.is_bool() && value.is_truthy(); }
bool is_false(const Value& value) { return value.is_bool() && !value.is_truthy(); }
bool is_non_bool_integer(const Value& value) { return is_integer(value) && !value.is_bool(); }
bool is_odd(const Value& value) { return apply_operator(Operator::Modulo, value, 2) == 1; }
bool is_even(const Value& value) { return apply_operator(Operator::Modulo, value, 2) == 0; }
bool is_lower(const Value& value) { return is_lower_text(value.to_str()); }
bool is_upper(const Value& value) { return is_upper_text(value.to_str()); }

template <Builtin (*Find)(std::string_view)>
bool is_builtin_name(const Value& value) {
  value.compute_hash();  // Jinja looks up `value` in a dict, which rejects unhashable types.
  return Find(value.to_str()) != nullptr;
}

/// Autoescaping is unsupported, so no string is marked as HTML-safe.
bool is_escaped(const Value& /*value*/) { return false; }

bool is_callable(const Value& value) {
  return value.is_undefined() || (value.is_object() && value.as_object().is_callable());
}

/// Whether `value` has a length and can be subscripted.
bool is_sequence(const Value& value) {
  if (!value.is_object()) {
    return value.is_undefined() || is_iterable(value);
  }
  const std::string_view type = value.get_type_name();
  return value.get_if<SetLike>() == nullptr && !type.starts_with("dict_") &&
         type != "LoopContext" && value.as_object().get_length().has_value();
}

Value apply_divisibleby_test(const Value& input, const Arguments& arguments) {
  return apply_operator(Operator::Modulo, input,
                        arguments.bind_parameters("divisibleby", {"num"})[0]) == 0;
}

Value apply_sameas_test(const Value& input, const Arguments& arguments) {
  return input.is_identical_to(arguments.bind_parameters("sameas", {"other"})[0]);
}

Value apply_in_test(const Value& input, const Arguments& arguments) {
  return contains_item(arguments.bind_parameters("in", {"seq"})[0], input);
}

}  // namespace

std::span<const NamedBuiltin> get_builtin_tests() {
  static constexpr auto builtin_tests = std::to_array<NamedBuiltin>({
      {"boolean", apply_predicate_test<&Value::is_bool>},
      {"callable", apply_predicate_test<is_callable>},
      {"defined", apply_predicate_test<is_defined>},
      {"divisibleby", apply_divisibleby_test},
      {"escaped", apply_predicate_test<is_escaped>},
      {"even", apply_predicate_test<is_even>},
      {"false", apply_predicate_test<is_false>},
      {"filter", apply_predicate_test<is_builtin_name<find_filter>>},
      {"float", apply_predicate_test<&Value::is_float>},
      {"in", apply_in_test},
      {"integer", apply_predicate_test<is_non_bool_integer>},
      {"iterable", apply_predicate_test<is_iterable>},
      {"lower", apply_predicate_test<is_lower>},
      {"mapping", apply_predicate_test<is_mapping>},
      {"none", apply_predicate_test<&Value::is_none>},
      {"number", apply_predicate_test<is_number>},
      {"odd", apply_predicate_test<is_odd>},
      {"sameas", apply_sameas_test},
      {"sequence", apply_predicate_test<is_sequence>},
      {"string", apply_predicate_test<&Value::is_string>},
      {"test", apply_predicate_test<is_builtin_name<find_test>>},
      {"true", apply_predicate_test<is_true>},
      {"undefined", apply_predicate_test<&Value::is_undefined>},
      {"upper", apply_predicate_test<is_upper>},
      {"==", apply_comparison_test<Comparison::Equal>},
      {"eq", apply_comparison_test<Comparison::Equal>},
      {"equalto", apply_comparison_test<Comparison::Equal>},
      {"!=", apply_comparison_test<Comparison::NotEqual>},
      {"ne", apply_comparison_test<Comparison::NotEqual>},
      {"<", apply_comparison_test<Comparison::Less>},
      {"lt", apply_comparison_test<Comparison::Less>},
      {"lessthan", apply_comparison_test<Comparison::Less>},
      {"<=", apply_comparison_test<Comparison::LessEqual>},
      {"le", apply_comparison_test<Comparison::LessEqual>},
      {">", apply_comparison_test<Comparison::Greater>},
      {"gt", apply_comparison_test<Comparison::Greater>},
      {"greaterthan", apply_comparison_test<Comparison::Greater>},
      {">=", apply_comparison_test<Comparison::GreaterEqual>},
      {"ge", apply_comparison_test<Comparison::GreaterEqual>},
  });
  return builtin_tests;
}

}  // namespace drumlin::engine

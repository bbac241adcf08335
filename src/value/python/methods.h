#pragma once

#include <span>
#include <string_view>

#include "value/object.h"
#include "value/python/errors.h"

// The methods of Python's built-in types, as tables.
namespace drumlin {

struct Method {
  std::string_view name;
  Value (*body)(const Value& self, const Arguments& arguments);
};

std::span<const Method> get_string_methods();
std::span<const Method> get_list_methods();
std::span<const Method> get_tuple_methods();
std::span<const Method> get_dict_methods();
std::span<const Method> get_integer_methods();
std::span<const Method> get_float_methods();

/// Returns null if `table` has no method `name`.
const Method* find_method(std::span<const Method> table, std::string_view name);
/// Returns `self.name` as a bound method, or undefined if `table` has no method `name`.
Value bind_method(std::span<const Method> table, const Value& self, std::string_view name);

/// Adapts `function`, which takes only `self`, to a method body that rejects any argument.
template <auto function>
Value call_without_arguments(const Value& self, const Arguments& arguments) {
  if (!arguments.positional.empty() || !arguments.named.empty()) {
    throw_error("this method of {} takes no arguments", self.get_type_name());
  }
  return function(self);
}

/// Returns `argument` as an integer, or `fallback` if it is none or undefined.
inline std::int64_t get_int_argument_or(const Value& argument, std::int64_t fallback) {
  return argument.has_value() ? argument.as_int() : fallback;
}

/// Returns `argument`, or none if it is undefined.
inline Value get_argument_or_none(const Value& argument) {
  return argument.is_undefined() ? Value::make_none() : argument;
}

}  // namespace drumlin

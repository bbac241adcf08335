#pragma once

#include <span>
#include <string>
#include <string_view>

#include "jinja/engine/syntax_tree.h"
#include "value/python/errors.h"

// Jinja's built-in filters, tests and globals, and the helpers that they share with the
// interpreter.
namespace drumlin::engine {

struct NamedBuiltin {
  std::string_view name;
  Builtin function;
};

std::span<const NamedBuiltin> get_text_filters();
std::span<const NamedBuiltin> get_web_filters();
std::span<const NamedBuiltin> get_sequence_filters();
std::span<const NamedBuiltin> get_generator_filters();
std::span<const NamedBuiltin> get_value_filters();
std::span<const NamedBuiltin> get_builtin_tests();

/// Each returns null if `name` is unknown.
Builtin find_filter(std::string_view name);
Builtin find_test(std::string_view name);
/// `kind` is Filter or Test.
Error make_unknown_builtin_error(ExpressionKind kind, std::string_view name);

/// Returns `range`, `dict`, `namespace`, `cycler`, `joiner` or `return`; undefined for any other
/// `name`.
Value find_global(std::string_view name);
bool is_return_function(const Object& object);
void set_namespace_attribute(const Value& owner, std::string_view name, Value value);

/// Returns false if `value` is defined. Otherwise returns true if the current render allows
/// undefined values, and throws if it does not.
bool is_allowed_undefined(const Value& value);
/// These evaluate `owner.name` and `owner[key]`. An undefined `owner` is handled by
/// `is_allowed_undefined`.
Value evaluate_attribute_access(const Value& owner, std::string_view name);
Value evaluate_item_access(const Value& owner, const Value& key);

bool satisfies_comparison(Comparison comparison, const Value& left, const Value& right);
void append_text(std::string& out, const Value& value);
const List& require_positional_arguments(std::string_view function, const Arguments& arguments);
void require_no_arguments(std::string_view function, const Arguments& arguments);

/// Returns `argument`, or `fallback` if it is undefined.
inline Value get_argument_or(const Value& argument, const Value& fallback) {
  return argument.is_undefined() ? fallback : argument;
}

}  // namespace drumlin::engine

#pragma once

#include <compare>
#include <cstddef>
#include <string_view>

#include "value/object.h"

// Python's operations on any value. An operation that Python rejects throws an Error without a
// location; the calling template adds the location.
namespace drumlin {

/// These implement Jinja's `value.name` (attribute first, including built-in methods, then item)
/// and `value[key]` (item first). Both return undefined if there is no match.
Value resolve_attribute(const Value& value, std::string_view name);
Value resolve_item(const Value& value, const Value& key);
/// Returns `value[start:stop:step]`. A bound that is none or undefined is treated as omitted.
Value get_slice(const Value& value, const Value& start, const Value& stop, const Value& step);

Value call_value(const Value& function, const Arguments& arguments);
/// Calls `value.name(arguments)`, without allocating a bound method for built-in types.
Value call_method(const Value& value, std::string_view name, const Arguments& arguments);

Cursor make_cursor(const Value& value);
List to_list(const Value& value);
/// Python's `dict(value)`. `value` is a dict, a mapping object or an iterable of pairs.
Dict to_dict(const Value& value);
std::size_t get_length(const Value& value);
bool contains_item(const Value& container, const Value& needle);
bool is_iterable(const Value& value);
bool is_mapping(const Value& value);
bool is_number(const Value& value);

Value apply_operator(Operator operation, const Value& left, const Value& right);
Value negate_value(const Value& value);
std::partial_ordering compare_values(const Value& left, const Value& right);

}  // namespace drumlin

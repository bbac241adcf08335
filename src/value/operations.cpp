#include "value/operations.h"

#include <algorithm>

#include "value/python/collections.h"
#include "value/python/limits.h"
#include "value/python/methods.h"
#include "value/python/numbers.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

std::span<const Method> get_builtin_methods(const Value& value) {
  switch (value.get_kind()) {
    case Value::Kind::String:
      return get_string_methods();
    case Value::Kind::List:
      return get_list_methods();
    case Value::Kind::Tuple:
      return get_tuple_methods();
    case Value::Kind::Dict:
      return get_dict_methods();
    case Value::Kind::Float:
      return get_float_methods();
    default:
      return is_integer(value) ? get_integer_methods() : std::span<const Method>();
  }
}

Value get_number_attribute(const Value& number, std::string_view name) {
  const bool is_integral = is_integer(number);
  if (name == "real" || (is_integral && name == "numerator")) {
    return is_integral ? to_integer(number) : number;
  }
  if (name == "imag") {
    return is_integral ? Value(0) : Value(0.0);
  }
  return is_integral && name == "denominator" ? Value(1) : Value();
}

/// Python's `getattr`.
Value get_python_attribute(const Value& value, std::string_view name) {
  Value found = value.is_object() ? value.as_object().get_attribute(name) : Value();
  if (found.is_undefined()) {
    found = bind_method(get_builtin_methods(value), value, name);
  }
  return found.is_undefined() && is_number(value) ? get_number_attribute(value, name) : found;
}

Value get_character(std::string_view text, std::int64_t index) {
  const auto position = resolve_index(index, index < 0 ? count_code_points(text) : text.size());
  text.remove_prefix(position ? get_byte_offset(text, *position) : text.size());
  return text.empty() ? Value() : text.substr(0, get_byte_offset(text, 1));
}

/// Python's `value[key]`.
Value get_python_item(const Value& value, const Value& key) {
  if (value.is_object()) {
    return value.as_object().get_item(key);
  }
  if (value.is_dict()) {
    const bool hashable = key.get_kind() != Value::Kind::List && !key.is_dict();
    const Value* found = hashable ? value.as_dict().find_value(key) : nullptr;
    return found != nullptr ? *found : Value();
  }
  if (!key.is_int() && !key.is_bool()) {
    return {};
  }
  if (value.is_list()) {
    const auto position = resolve_index(key.as_int(), value.as_list().size());
    return position ? value.as_list()[*position] : Value();
  }
  return value.is_string() ? get_character(value.as_string(), key.as_int()) : Value();
}

std::string slice_text(std::string_view text, const RowFilter& slice) {
  if (slice.step == 1) {
    text.remove_prefix(get_byte_offset(text, slice.first));
    return std::string(text.substr(0, get_byte_offset(text, slice.count)));
  }
  const std::vector<std::string_view> characters = split_characters(text);
  std::string result;
  for (std::size_t i = 0; i < slice.count; ++i) {
    result += characters[slice[i]];
  }
  return result;
}

Cursor make_string_cursor(Value text) {
  return [text = std::move(text), offset = std::size_t{0}]() mutable -> std::optional<Value> {
    const std::string_view rest = std::string_view(text.as_string()).substr(offset);
    const std::size_t size = get_byte_offset(rest, 1);
    offset += size;
    return rest.empty() ? std::nullopt : std::optional<Value>(rest.substr(0, size));
  };
}

Cursor make_list_cursor(Value list) {
  return [list = std::move(list), next = std::size_t{0}]() mutable {
    return next < list.as_list().size() ? std::optional(list.as_list()[next++]) : std::nullopt;
  };
}

}  // namespace

const Method* find_method(std::span<const Method> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Method::name);
  return found != table.end() ? &*found : nullptr;
}

Value bind_method(std::span<const Method> table, const Value& self, std::string_view name) {
  const Method* method = find_method(table, name);
  if (method == nullptr) {
    return {};
  }
  return make_function(
      [self, method](const Arguments& arguments) { return method->body(self, arguments); });
}

Value resolve_attribute(const Value& value, std::string_view name) {
  Value found = get_python_attribute(value, name);
  if (!found.is_undefined()) {
    return found;
  }
  return value.is_object() ? value.as_object().get_item(name) : value[name];
}

Value resolve_item(const Value& value, const Value& key) {
  Value found = get_python_item(value, key);
  return found.is_undefined() && key.is_string() ? get_python_attribute(value, key.as_string())
                                                 : found;
}

Value get_slice(const Value& value, const Value& start, const Value& stop, const Value& step) {
  require_defined(value);
  const bool is_sequence = value.is_object() ? value.as_object().get_length() &&
                                                   value.get_if<SetLike>() == nullptr &&
                                                   !value.get_type_name().starts_with("dict_")
                                             : value.is_string() || value.is_list();
  if (!is_sequence) {
    throw_error("'{}' object cannot be sliced", value.get_type_name());
  }
  const RowFilter slice(start, stop, step, get_length(value));
  if (value.is_string()) {
    return slice_text(value.as_string(), slice);
  }
  if (Value range = slice_range(value, slice); range.has_value()) {
    return range;
  }
  const Value sequence = value.is_list() ? value : to_list(value);
  List items;
  for (std::size_t i = 0; i < slice.count; ++i) {
    items.push_back(sequence.as_list().at(slice[i]));
  }
  return value.get_kind() == Value::Kind::List ? std::move(items)
                                               : Value::make_tuple(std::move(items));
}

Value call_value(const Value& function, const Arguments& arguments) {
  require_defined(function);
  if (!function.is_object()) {
    throw_error("'{}' object is not callable", function.get_type_name());
  }
  return function.as_object().call_object(arguments);
}

Value call_method(const Value& value, std::string_view name, const Arguments& arguments) {
  if (const Method* method =
          value.is_object() ? nullptr : find_method(get_builtin_methods(value), name)) {
    return method->body(value, arguments);
  }
  require_defined(value);
  const Value function = resolve_attribute(value, name);
  if (function.is_undefined() && function.get_undefined_reason().empty()) {
    throw_error("'{}' has no attribute '{}'",
                value.is_none() ? "None" : fmt::format("{} object", value.get_type_name()), name);
  }
  return call_value(function, arguments);
}

Cursor make_cursor(const Value& value) {
  if (value.is_list() || value.is_undefined()) {
    return make_list_cursor(value.is_list() ? value : List());
  }
  if (value.is_string()) {
    return make_string_cursor(value);
  }
  if (value.is_dict()) {
    return make_dict_cursor(value, DictViewKind::Keys);
  }
  Cursor next = value.is_object() ? value.as_object().make_cursor() : Cursor();
  if (!next) {
    throw_error("'{}' object is not iterable", value.get_type_name());
  }
  return next;
}

List to_list(const Value& value) {
  if (value.is_list()) {
    return value.as_list();
  }
  List items;
  const Cursor next = make_cursor(value);
  while (std::optional<Value> item = next()) {
    items.push_back(std::move(*item));
    check_item_count(items.size());
  }
  return items;
}

Dict to_dict(const Value& value) {
  if (value.is_dict()) {
    return value.as_dict();
  }
  Dict entries;
  for (const Value& item : to_list(value)) {
    const List pair =
        is_mapping(value) ? List{item, value.as_object().get_item(item)} : to_list(item);
    if (pair.size() != 2) {
      throw_error("dictionary update sequence element has length {}; 2 is required", pair.size());
    }
    entries.set_value(pair[0], pair[1]);
  }
  return entries;
}

std::size_t get_length(const Value& value) {
  if (value.is_string()) {
    return count_code_points(value.as_string());
  }
  if (value.is_list()) {
    return value.as_list().size();
  }
  if (value.is_dict()) {
    return value.as_dict().size();
  }
  const auto size = value.is_object() ? value.as_object().get_length() : std::nullopt;
  if (!size && !value.is_undefined()) {
    throw_error("object of type '{}' has no len()", value.get_type_name());
  }
  return size.value_or(0);
}

bool contains_item(const Value& container, const Value& needle) {
  switch (container.get_kind()) {
    case Value::Kind::Undefined:
      return false;
    case Value::Kind::String:
      if (!needle.is_string()) {
        throw_error("'in <string>' requires string as left operand, not {}",
                    needle.get_type_name());
      }
      return container.as_string().contains(needle.as_string());
    case Value::Kind::List:
    case Value::Kind::Tuple:
      return std::ranges::contains(container.as_list(), needle);
    case Value::Kind::Dict:
      return container.as_dict().find_value(needle) != nullptr;
    case Value::Kind::Object:
      return container.as_object().contains(needle);
    default:
      throw_error("argument of type '{}' is not iterable", container.get_type_name());
  }
}

bool is_iterable(const Value& value) {
  if (value.is_object()) {
    return static_cast<bool>(value.as_object().make_cursor());
  }
  return value.is_undefined() || value.is_string() || value.is_list() || value.is_dict();
}

bool is_mapping(const Value& value) {
  return value.is_dict() || (value.is_object() && value.as_object().is_mapping());
}

}  // namespace drumlin

#include "jinja/engine/builtins.h"

#include <fmt/format.h>

#include <unordered_map>

#include "common/text.h"
#include "jinja/engine/activation.h"
#include "value/operations.h"
#include "value/python/errors.h"
#include "value/python/limits.h"

namespace drumlin::engine {
namespace {

using Table = std::unordered_map<std::string_view, Builtin>;

Table make_builtin_table(std::initializer_list<std::span<const NamedBuiltin>> groups) {
  Table table;
  for (const auto group : groups) {
    for (const auto& [name, function] : group) {
      table.emplace(name, function);
    }
  }
  return table;
}

const Table& get_filter_table() {
  static const Table table =
      make_builtin_table({get_text_filters(), get_web_filters(), get_sequence_filters(),
                          get_generator_filters(), get_value_filters()});
  return table;
}

const Table& get_test_table() {
  static const Table table = make_builtin_table({get_builtin_tests()});
  return table;
}

Builtin find_builtin(const Table& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

/// Returns the name that was not found, which is the last quoted word in the reason of `undefined`.
Value get_undefined_name(const Value& undefined) {
  std::string_view reason = undefined.get_undefined_reason();
  reason = reason.substr(0, reason.rfind('\''));
  return reason.contains('\'') ? Value(reason.substr(reason.rfind('\'') + 1)) : Value::make_none();
}

Value make_undefined_member(const Value& owner, const Value& key) {
  return Value::make_undefined(fmt::format("'{} object' has no {} {}", owner.get_type_name(),
                                           key.is_string() ? "attribute" : "element",
                                           key.to_repr()));
}

bool is_undefined_without_reason(const Value& value) {
  return value.is_undefined() && value.get_undefined_reason().empty();
}

}  // namespace

Builtin find_filter(std::string_view name) { return find_builtin(get_filter_table(), name); }
Builtin find_test(std::string_view name) { return find_builtin(get_test_table(), name); }

Error make_unknown_builtin_error(ExpressionKind kind, std::string_view name) {
  const bool is_filter = kind == ExpressionKind::Filter;
  Error error(fmt::format("No {} named '{}'", is_filter ? "filter" : "test", name));
  error.kind = ErrorKind::Compilation;
  std::vector<std::string> known_names;
  for (const auto& entry : is_filter ? get_filter_table() : get_test_table()) {
    known_names.emplace_back(entry.first);
  }
  if (const auto suggestion = find_closest_match(name, known_names)) {
    error.hint = fmt::format("did you mean '{}'?", *suggestion);
  }
  return error;
}

bool is_allowed_undefined(const Value& value) {
  if (!value.is_undefined()) {
    return false;
  }
  const Activation* activation = Activation::get_current_activation();
  if (activation == nullptr || !activation->allows_undefined()) {
    require_defined(value);
  }
  return true;
}

Value evaluate_attribute_access(const Value& owner, std::string_view name) {
  if (is_allowed_undefined(owner)) {
    // dbt's parse-time undefined has a real `name` attribute, so `column.name + '_id'` succeeds
    // during parsing.
    return name == "name" ? get_undefined_name(owner)
                          : Value::make_undefined(describe_undefined_name(name));
  }
  Value found = resolve_attribute(owner, name);
  return is_undefined_without_reason(found) ? make_undefined_member(owner, name) : std::move(found);
}

Value evaluate_item_access(const Value& owner, const Value& key) {
  if (is_allowed_undefined(owner)) {
    return owner;
  }
  Value found = resolve_item(owner, key);
  return is_undefined_without_reason(found) ? make_undefined_member(owner, key) : std::move(found);
}

bool satisfies_comparison(Comparison comparison, const Value& left, const Value& right) {
  switch (comparison) {
    case Comparison::Equal:
      return left == right;
    case Comparison::NotEqual:
      return left != right;
    case Comparison::Less:
      return compare_values(left, right) < 0;
    case Comparison::LessEqual:
      return compare_values(left, right) <= 0;
    case Comparison::Greater:
      return compare_values(left, right) > 0;
    case Comparison::GreaterEqual:
      return compare_values(left, right) >= 0;
    case Comparison::In:
      return contains_item(right, left);
    case Comparison::NotIn:
      break;
  }
  return !contains_item(right, left);
}

void append_text(std::string& out, const Value& value) {
  if (value.is_string()) {
    out += value.as_string();
  } else if (!value.is_undefined()) {
    out += value.to_str();
  }
  check_text_size(out.size());
}

const List& require_positional_arguments(std::string_view function, const Arguments& arguments) {
  if (!arguments.named.empty()) {
    throw Error(fmt::format("{}() takes no keyword arguments", function));
  }
  return arguments.positional;
}

void require_no_arguments(std::string_view function, const Arguments& arguments) {
  if (!arguments.positional.empty() || !arguments.named.empty()) {
    throw Error(fmt::format("'{}' takes no arguments", function));
  }
}

}  // namespace drumlin::engine

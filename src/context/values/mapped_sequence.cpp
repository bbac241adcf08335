#include "context/values/mapped_sequence.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/error.h"
#include "common/text.h"
#include "value/operations.h"

namespace drumlin {

Value MappedSequence::get_attribute(std::string_view name) {
  if (name == "values") {
    return make_bound_method([this](const Arguments&) { return values_; });
  }
  if (name == "keys") {
    return make_bound_method([this](const Arguments&) { return keys_; });
  }
  if (name == "items") {
    return make_bound_method([this](const Arguments&) { return get_key_value_pairs(); });
  }
  if (name == "dict") {
    return make_bound_method(
        [this](const Arguments&) { return Value(to_dict(get_key_value_pairs())); });
  }
  if (name == "get") {
    return make_bound_method([this](const Arguments& arguments) {
      const auto [key, fallback] = arguments.bind_parameters("get", {"key", "default"}, 1);
      if (const Value value = key.is_int() ? Value() : get_item(key); !value.is_undefined()) {
        return value;
      }
      return fallback.is_undefined() ? Value::make_none() : fallback;
    });
  }
  return name == "index" || name == "count" ? resolve_attribute(values_, name) : Value();
}

Value MappedSequence::get_item(const Value& key) {
  if (key.is_int()) {
    return resolve_item(values_, key);
  }
  if (!keys_.is_list()) {
    return {};
  }
  const List& keys = keys_.as_list();
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? Value()
                             : get_values()[static_cast<std::size_t>(found - keys.begin())];
}

Cursor MappedSequence::make_cursor() { return drumlin::make_cursor(values_); }

std::string MappedSequence::to_repr() {
  constexpr std::size_t max_displayed_items = 5;
  std::vector<std::string> sample;
  for (const Value& value : get_values() | std::views::take(max_displayed_items)) {
    sample.push_back(value.to_repr());
  }
  return fmt::format("<agate.{}: ({}{})>", type_name_, join_strings(sample, ", "),
                     get_values().size() > max_displayed_items ? ", ..." : "");
}

bool MappedSequence::is_equal_to(const Value& other) {
  const bool is_sequence = other.is_list() || other.get_if<MappedSequence>() != nullptr;
  return is_sequence && to_list(other) == get_values();
}

Value MappedSequence::get_key_value_pairs() const {
  if (!keys_.is_list()) {
    throw Error(fmt::format("This {} has no keys", type_name_));
  }
  List entries;
  for (std::size_t index = 0; index < get_values().size(); ++index) {
    entries.push_back(Value::make_tuple({keys_.as_list()[index], get_values()[index]}));
  }
  return Value::make_tuple(std::move(entries));
}

}  // namespace drumlin

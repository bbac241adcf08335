#include <algorithm>
#include <array>
#include <random>

#include "common/text.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/filters/item_key.h"
#include "value/operations.h"
#include "value/python/python_library.h"

namespace drumlin::engine {
namespace {

/// An item of the result of `groupby`: a pair with the named fields `grouper` and `list`.
class Group final : public Object {
 public:
  Group(Value grouper, Value members)
      : pair_(Value::make_tuple({std::move(grouper), std::move(members)})) {}

  std::string_view get_type_name() const override { return "_GroupTuple"; }
  Value get_attribute(std::string_view name) override {
    return name == "grouper" || name == "list" ? get_item(name == "list" ? 1 : 0) : Value();
  }
  Value get_item(const Value& key) override { return resolve_item(pair_, key); }
  Cursor make_cursor() override { return drumlin::make_cursor(pair_); }
  std::optional<std::size_t> get_length() override { return 2; }
  std::string to_repr() override { return pair_.to_repr(); }
  bool is_equal_to(const Value& other) override { return pair_ == unwrap_group(other); }
  std::size_t compute_hash() override { return pair_.compute_hash(); }
  std::optional<std::partial_ordering> compare_to_value(const Value& other) override {
    return drumlin::compare_values(pair_, unwrap_group(other));
  }

 private:
  static Value unwrap_group(const Value& value) {
    const Group* group = value.get_if<Group>();
    return group != nullptr ? group->pair_ : value;
  }

  Value pair_;
};

struct KeyedItem {
  Value key;
  Value item;
};

std::vector<KeyedItem> sort_items_by_key(const Value& items,
                                         const std::function<Value(const Value&)>& key,
                                         bool descending) {
  std::vector<KeyedItem> keyed;
  for (const Value& item : to_list(items)) {
    keyed.push_back({key(item), item});
  }
  std::ranges::stable_sort(keyed, [&](const KeyedItem& left, const KeyedItem& right) {
    return (descending ? compare_values(right.key, left.key)
                       : compare_values(left.key, right.key)) < 0;
  });
  return keyed;
}

List extract_items(std::vector<KeyedItem> keyed) {
  List items;
  items.reserve(keyed.size());
  for (KeyedItem& entry : keyed) {
    items.push_back(std::move(entry.item));
  }
  return items;
}

Value apply_sort_filter(const Value& input, const Arguments& arguments) {
  const auto [descending, case_sensitive, attribute] =
      arguments.bind_parameters("sort", {"reverse", "case_sensitive", "attribute"}, 0);
  const List paths = attribute.is_string()
                         ? Value::from_strings(split_string(attribute.as_string(), ",")).as_list()
                         : List{attribute};
  std::vector<ItemKey> parts;
  for (const Value& path : paths) {
    parts.emplace_back(path, case_sensitive.is_truthy());
  }
  const auto get_sort_key = [&](const Value& item) {
    List values;
    for (const ItemKey& part : parts) {
      values.push_back(part(item));
    }
    return values;
  };
  return extract_items(sort_items_by_key(input, get_sort_key, descending.is_truthy()));
}

Value apply_dictsort_filter(const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, by, descending] =
      arguments.bind_parameters("dictsort", {"case_sensitive", "by", "reverse"}, 0);
  const bool by_value = by == "value";
  if (!by_value && get_argument_or(by, "key") != "key") {
    throw Error(R"(You can only sort by either "key" or "value")");
  }
  const Value pairs = is_allowed_undefined(input) ? input : call_method(input, "items", {});
  return extract_items(sort_items_by_key(
      pairs, ItemKey(by_value ? 1 : 0, case_sensitive.is_truthy()), descending.is_truthy()));
}

Value apply_groupby_filter(const Value& input, const Arguments& arguments) {
  const auto [attribute, fallback, case_sensitive] =
      arguments.bind_parameters("groupby", {"attribute", "default", "case_sensitive"}, 1);
  const std::vector<KeyedItem> sorted =
      sort_items_by_key(input, ItemKey(attribute, case_sensitive.is_truthy(), fallback), false);
  const ItemKey label(attribute, true, fallback);
  List groups;
  for (auto next = sorted.begin(); next != sorted.end();) {
    const KeyedItem& first = *next;
    List members;
    do {
      members.push_back(next->item);
      ++next;
    } while (next != sorted.end() && next->key == first.key);
    groups.push_back(make_object<Group>(label(first.item), std::move(members)));
  }
  return groups;
}

template <Comparison Ordering>
Value apply_min_max_filter(const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, attribute] = arguments.bind_parameters(
      Ordering == Comparison::Less ? "min" : "max", {"case_sensitive", "attribute"}, 0);
  const ItemKey key(attribute, case_sensitive.is_truthy());
  std::optional<KeyedItem> best;
  for (const Value& item : to_list(input)) {
    KeyedItem candidate{key(item), item};
    if (!best || satisfies_comparison(Ordering, candidate.key, best->key)) {
      best = std::move(candidate);
    }
  }
  return best ? best->item : Value::make_undefined("No aggregated item, sequence was empty.");
}

Value apply_sum_filter(const Value& input, const Arguments& arguments) {
  const auto [attribute, start] = arguments.bind_parameters("sum", {"attribute", "start"}, 0);
  if (start.is_string()) {
    throw Error("sum() can't sum strings").with_hint("use the join filter");
  }
  const ItemKey key(attribute);
  Value total = get_argument_or(start, 0);
  for (const Value& item : to_list(input)) {
    total = apply_operator(Operator::Add, total, key(item));
  }
  return total;
}

Value apply_join_filter(const Value& input, const Arguments& arguments) {
  const auto [separator, attribute] = arguments.bind_parameters("join", {"d", "attribute"}, 0);
  const ItemKey key(attribute);
  const Cursor next = make_cursor(input);
  std::string text;
  for (bool first = true; std::optional<Value> item = next(); first = false) {
    if (!first) {
      append_text(text, separator);
    }
    append_text(text, key(std::move(*item)));
  }
  return text;
}

Value apply_first_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("first", arguments);
  const std::optional<Value> item = make_cursor(input)();
  return item ? *item : Value::make_undefined("No first item, sequence was empty.");
}

bool is_reversible(const Value& value) {
  return !value.is_object() || (value.as_object().get_length() && value.get_type_name() != "set");
}

Value apply_last_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("last", arguments);
  if (!is_reversible(input)) {
    throw Error(fmt::format("'{}' object is not reversible", input.get_type_name()))
        .with_hint("put the list filter before last");
  }
  const Value items = input.is_list() ? input : to_list(input);
  return items.is_truthy() ? items.as_list().back()
                           : Value::make_undefined("No last item, sequence was empty.");
}

Value apply_reverse_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("reverse", arguments);
  if (input.is_string()) {
    return get_slice(input, {}, {}, -1);
  }
  List items = to_list(input);
  std::ranges::reverse(items);
  Value reversed = std::move(items);
  return is_reversible(input) ? make_iterator("reversed", make_cursor(reversed)) : reversed;
}

Value apply_random_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("random", arguments);
  const std::size_t size = get_length(input);
  if (size == 0) {
    return Value::make_undefined("No random item, sequence was empty.");
  }
  std::random_device source;
  return resolve_item(input, std::uniform_int_distribution<std::size_t>(0, size - 1)(source));
}

Value apply_length_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("length", arguments);
  return get_length(input);
}

Value apply_list_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("list", arguments);
  return to_list(input);
}

}  // namespace

std::span<const NamedBuiltin> get_sequence_filters() {
  static constexpr auto filters = std::to_array<NamedBuiltin>({
      {"count", apply_length_filter},
      {"dictsort", apply_dictsort_filter},
      {"first", apply_first_filter},
      {"groupby", apply_groupby_filter},
      {"join", apply_join_filter},
      {"last", apply_last_filter},
      {"length", apply_length_filter},
      {"list", apply_list_filter},
      {"max", apply_min_max_filter<Comparison::Greater>},
      {"min", apply_min_max_filter<Comparison::Less>},
      {"random", apply_random_filter},
      {"reverse", apply_reverse_filter},
      {"sort", apply_sort_filter},
      {"sum", apply_sum_filter},
  });
  return filters;
}

}  // namespace drumlin::engine

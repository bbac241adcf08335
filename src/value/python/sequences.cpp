#include <algorithm>

#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/limits.h"
#include "value/python/methods.h"
#include "value/python/numbers.h"
#include "value/python/python_library.h"

// Indexes and slices, the methods of lists and tuples, ranges and iterators.
namespace drumlin {
namespace {

std::int64_t clamp_bound(const Value& bound, std::int64_t size, std::int64_t min_index) {
  if (!is_integer(bound)) {
    throw_error("slice indices must be integers or None, not {}", bound.get_type_name());
  }
  const auto limit = static_cast<double>(INT64_MAX / 2);
  const auto index = static_cast<std::int64_t>(std::clamp(bound.as_float(), -limit, limit));
  return std::clamp(index < 0 ? index + size : index, min_index, size + min_index);
}

std::size_t count_steps(__int128 start, __int128 stop, __int128 step) {
  const __int128 distance = step > 0 ? stop - start : start - stop;
  return distance > 0 ? static_cast<std::size_t>((distance - 1) / (step > 0 ? step : -step) + 1)
                      : 0;
}

Value call_sequence_count_method(const Value& self, const Arguments& arguments) {
  const auto [needle] = arguments.bind_parameters("count", {"value"});
  return std::ranges::count(to_list(self), needle);
}

Value call_sequence_index_method(const Value& self, const Arguments& arguments) {
  const auto [needle, start, stop] =
      arguments.bind_parameters("index", {"value", "start", "stop"}, 1);
  const Value sequence = self.is_list() ? self : to_list(self);
  const List& items = sequence.as_list();
  const std::size_t end = resolve_bound(stop, items.size(), items.size());
  for (std::size_t position = resolve_bound(start, items.size(), 0); position < end; ++position) {
    if (items[position] == needle) {
      return position;
    }
  }
  throw_error("{} is not in {}", needle.to_repr(), self.get_type_name());
}

Value insert_items(const Value& self, std::size_t position, std::span<const Value> added) {
  List& items = self.as_list();
  check_item_count(items.size() + added.size());
  items.insert(items.begin() + static_cast<std::ptrdiff_t>(position), added.begin(), added.end());
  return Value::make_none();
}

Value call_append_method(const Value& self, const Arguments& arguments) {
  return insert_items(self, get_length(self), arguments.bind_parameters("append", {"object"}));
}

Value call_extend_method(const Value& self, const Arguments& arguments) {
  const List added = to_list(arguments.bind_parameters("extend", {"iterable"})[0]);
  return insert_items(self, get_length(self), added);
}

Value call_insert_method(const Value& self, const Arguments& arguments) {
  const auto [index, item] = arguments.bind_parameters("insert", {"index", "object"});
  return insert_items(self, resolve_bound(index.as_int(), get_length(self), 0), {&item, 1});
}

Value call_list_pop_method(const Value& self, const Arguments& arguments) {
  const auto [index] = arguments.bind_parameters("pop", {"index"}, 0);
  List& items = self.as_list();
  const auto position = resolve_index(get_int_argument_or(index, -1), items.size());
  if (!position) {
    throw Error(items.empty() ? "pop from empty list" : "pop index out of range");
  }
  Value item = std::move(items[*position]);
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(*position));
  return item;
}

Value call_list_remove_method(const Value& self, const Arguments& arguments) {
  arguments.bind_parameters("remove", {"value"});
  call_list_pop_method(self, {.positional = {call_sequence_index_method(self, arguments)}});
  return Value::make_none();
}

/// Sorts by `first`. Unlike std::sort, a merge sort stays in bounds with NaN among the keys.
void sort_by_key(std::vector<Dict::Entry>& entries, bool descending) {
  std::ranges::stable_sort(entries, [&](const Dict::Entry& left, const Dict::Entry& right) {
    const std::partial_ordering order = compare_values(left.first, right.first);
    return descending ? order > 0 : order < 0;
  });
}

Value call_sort_method(const Value& self, const Arguments& arguments) {
  if (!arguments.positional.empty()) {
    throw_error("sort() takes no positional arguments");
  }
  const auto [key, reverse] = arguments.bind_parameters("sort", {"key", "reverse"}, 0);
  std::vector<Dict::Entry> keyed;
  for (const Value& item : to_list(self)) {
    keyed.emplace_back(key.has_value() ? call_value(key, {.positional = {item}}) : item, item);
  }
  sort_by_key(keyed, reverse.is_truthy());
  self.as_list().resize(keyed.size());
  std::ranges::transform(keyed, self.as_list().begin(), &Dict::Entry::second);
  return Value::make_none();
}

constexpr Method tuple_table[] = {{"count", call_sequence_count_method},
                                  {"index", call_sequence_index_method}};

constexpr Method list_table[] = {
    {"append", call_append_method},
    {"extend", call_extend_method},
    {"insert", call_insert_method},
    {"pop", call_list_pop_method},
    {"remove", call_list_remove_method},
    {"count", call_sequence_count_method},
    {"index", call_sequence_index_method},
    {"sort", call_sort_method},
    {"copy", call_without_arguments<to_list>},
    {"clear", call_without_arguments<[](const Value& self) {
       self.as_list().clear();
       return Value::make_none();
     }>},
    {"reverse", call_without_arguments<[](const Value& self) {
       std::ranges::reverse(self.as_list());
       return Value::make_none();
     }>},
};

class Range final : public Object {
 public:
  Range(std::int64_t start, std::int64_t stop, std::int64_t step)
      : start_(start), stop_(stop), step_(step), size_(count_steps(start, stop, step)) {}

  std::string_view get_type_name() const override { return "range"; }
  std::optional<std::size_t> get_length() override { return size_; }
  std::size_t compute_hash() override { return size_; }

  std::string to_repr() override {
    return step_ == 1 ? fmt::format("range({}, {})", start_, stop_)
                      : fmt::format("range({}, {}, {})", start_, stop_, step_);
  }

  Value get_attribute(std::string_view name) override {
    if (name == "start" || name == "stop" || name == "step") {
      return name == "start" ? start_ : name == "stop" ? stop_ : step_;
    }
    return bind_method(tuple_table, Value(this), name);
  }

  Value get_item(const Value& key) override {
    const auto position = key.is_int() ? resolve_index(key.as_int(), size_) : std::nullopt;
    return position ? get_element(*position) : Value();
  }

  Cursor make_cursor() override {
    return [this, self = Value(this), next = std::size_t{0}]() mutable {
      return next < size_ ? std::optional<Value>(get_element(next++)) : std::nullopt;
    };
  }

  bool contains(const Value& needle) override {
    if (!needle.is_int()) {
      return Object::contains(needle);
    }
    const std::size_t position = count_steps(start_, needle.as_int(), step_);
    return position < size_ && get_element(position) == needle.as_int();
  }

  bool is_equal_to(const Value& other) override {
    const Range* range = other.get_if<Range>();
    return range != nullptr && size_ == range->size_ && (size_ < 1 || start_ == range->start_) &&
           (size_ < 2 || step_ == range->step_);
  }

  Value make_subrange(const RowFilter& slice) const {
    return make_range(get_element(slice.first), get_element(slice.end),
                      drumlin::apply_operator(Operator::Multiply, step_, slice.step).as_int());
  }

 private:
  std::int64_t get_element(std::size_t position) const {
    return static_cast<std::int64_t>(start_ + position * step_);
  }

  std::int64_t start_, stop_, step_;
  std::size_t size_;
};

class Iterator final : public Object {
 public:
  Iterator(std::string_view type_name, Cursor next)
      : type_name_(type_name), next_(std::move(next)) {}

  std::string_view get_type_name() const override { return type_name_; }
  std::string to_repr() override { return fmt::format("<{} object>", type_name_); }

  Cursor make_cursor() override {
    return [this, self = Value(this)] {
      const DepthGuard guard;
      check_item_count(yielded_count_++);  // Some iterators are infinite.
      std::optional<Value> item = done_ ? std::nullopt : next_();
      done_ = !item;
      return item;
    };
  }

 private:
  std::string type_name_;
  Cursor next_;
  std::size_t yielded_count_ = 0;
  bool done_ = false;
};

}  // namespace

std::span<const Method> get_list_methods() { return list_table; }
std::span<const Method> get_tuple_methods() { return tuple_table; }

std::vector<Dict::Entry> get_sorted_entries(const Dict& entries) {
  std::vector<Dict::Entry> sorted(entries.begin(), entries.end());
  sort_by_key(sorted, false);
  return sorted;
}

std::optional<std::size_t> resolve_index(std::int64_t index, std::size_t size) {
  const std::size_t position = index < 0 ? size + index : index;
  return position < size ? std::optional(position) : std::nullopt;
}

std::size_t resolve_bound(const Value& bound, std::size_t size, std::size_t fallback) {
  return bound.has_value() ? clamp_bound(bound, static_cast<std::int64_t>(size), 0) : fallback;
}

RowFilter::RowFilter(const Value& start, const Value& stop, const Value& stride, std::size_t size)
    : step(get_int_argument_or(stride, 1)) {
  if (step == 0) {
    throw_error("slice step cannot be zero");
  }
  const auto signed_size = static_cast<std::int64_t>(size);
  const std::int64_t min_index = step > 0 ? 0 : -1;
  first = start.has_value() ? clamp_bound(start, signed_size, min_index)
          : step > 0        ? 0
                            : signed_size - 1;
  end = stop.has_value() ? clamp_bound(stop, signed_size, min_index) : step > 0 ? signed_size : -1;
  count = count_steps(first, end, step);
}

Value make_range(std::int64_t start, std::int64_t stop, std::int64_t step) {
  if (step == 0) {
    throw_error("range() arg 3 must not be zero");
  }
  return make_object<Range>(start, stop, step);
}

Value slice_range(const Value& value, const RowFilter& slice) {
  const Range* range = value.get_if<Range>();
  return range != nullptr ? range->make_subrange(slice) : Value();
}

Value make_iterator(std::string_view type_name, Cursor next) {
  return make_object<Iterator>(type_name, std::move(next));
}

}  // namespace drumlin

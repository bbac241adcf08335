#include <algorithm>

#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/methods.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

class Set final : public SetLike {
 public:
  explicit Set(Dict initial) : members(std::move(initial)) {}

  std::string_view get_type_name() const override { return "set"; }
  std::optional<std::size_t> get_length() override { return members.size(); }
  bool contains(const Value& needle) override { return members.find_value(needle) != nullptr; }
  Cursor make_cursor() override { return drumlin::make_cursor(get_ordered_members()); }
  Value get_attribute(std::string_view name) override;
  std::string to_repr() override {
    const std::string list = Value(get_ordered_members()).to_repr();
    return members.empty() ? "set()" : '{' + list.substr(1, list.size() - 2) + '}';
  }

  /// Python orders ints by their value modulo the hash table size, and projects depend on that
  /// order. Its order for strings varies between runs; here it is insertion order.
  List get_ordered_members() const {
    List items;
    std::ranges::transform(members, std::back_inserter(items), &Dict::Entry::first);
    if (std::ranges::all_of(items, &Value::is_int)) {
      std::size_t slots = 8;
      while (items.size() * 5 >= (slots - 1) * 3) {
        slots *= 4;
      }
      std::ranges::stable_sort(items, {},
                               [&](const Value& item) { return item.as_int() & (slots - 1); });
    }
    return items;
  }

  Dict members;
};

Dict& get_set_members(const Value& set) { return set.get_if<Set>()->members; }

Dict make_member_dict(const List& items) {
  Dict members;
  for (const Value& item : items) {
    members.set_value(item, {});
  }
  return members;
}

Dict filter_members(const Dict& members, const Dict& others, bool keep_shared) {
  Dict kept;
  for (const auto& [member, unused] : members) {
    if ((others.find_value(member) != nullptr) == keep_shared) {
      kept.set_value(member, {});
    }
  }
  return kept;
}

Dict compute_union(const Dict& left, const Dict& right) {
  Dict members = left;
  members.update_entries(right);
  return members;
}
Dict compute_intersection(const Dict& left, const Dict& right) {
  return filter_members(left, right, true);
}
Dict compute_difference(const Dict& left, const Dict& right) {
  return filter_members(left, right, false);
}
Dict compute_symmetric_difference(const Dict& left, const Dict& right) {
  return compute_union(compute_difference(left, right), compute_difference(right, left));
}

template <auto operation>
Value combine_sets(const Value& self, const Arguments& arguments) {
  Dict members = get_set_members(self);
  for (const Value& other : arguments.positional) {
    members = operation(members, make_member_dict(to_list(other)));
  }
  return make_object<Set>(std::move(members));
}

template <auto operation>
Value combine_sets_in_place(const Value& self, const Arguments& arguments) {
  get_set_members(self) = std::move(get_set_members(combine_sets<operation>(self, arguments)));
  return Value::make_none();
}

Value call_set_update_method(const Value& self, const Arguments& arguments) {
  for (const Value& other : arguments.positional) {
    get_set_members(self).update_entries(make_member_dict(to_list(other)));
  }
  return Value::make_none();
}

bool is_subset(const Value& subset, const Value& superset) {
  return std::ranges::all_of(to_list(subset),
                             [&](const Value& item) { return contains_item(superset, item); });
}

Value bind_set_argument(const Arguments& arguments, std::string_view function) {
  return make_set(to_list(arguments.bind_parameters(function, {"other"})[0]));
}

Value call_discard_method(const Value& self, const Arguments& arguments) {
  get_set_members(self).erase(arguments.bind_parameters("discard", {"object"})[0]);
  return Value::make_none();
}

Value call_set_remove_method(const Value& self, const Arguments& arguments) {
  if (const auto [member] = arguments.bind_parameters("remove", {"object"});
      !contains_item(self, member)) {
    throw_error("the set has no member {}", member.to_repr());
  }
  return call_discard_method(self, arguments);
}

Value call_set_pop_method(const Value& self) {
  if (get_set_members(self).empty()) {
    throw_error("pop from an empty set");
  }
  Value first = to_list(self).front();
  get_set_members(self).erase(first);
  return first;
}

constexpr Method set_method_table[] = {
    {"add",
     [](const Value& self, const Arguments& arguments) {
       get_set_members(self).set_value(arguments.bind_parameters("add", {"object"})[0], {});
       return Value::make_none();
     }},
    {"discard", call_discard_method},
    {"remove", call_set_remove_method},
    {"pop", call_without_arguments<call_set_pop_method>},
    {"clear", call_without_arguments<[](const Value& self) {
       get_set_members(self) = {};
       return Value::make_none();
     }>},
    {"copy", call_without_arguments<[](const Value& self) {
       return make_object<Set>(get_set_members(self));
     }>},
    {"union", combine_sets<compute_union>},
    {"intersection", combine_sets<compute_intersection>},
    {"difference", combine_sets<compute_difference>},
    {"symmetric_difference", combine_sets<compute_symmetric_difference>},
    {"update", call_set_update_method},
    {"intersection_update", combine_sets_in_place<compute_intersection>},
    {"difference_update", combine_sets_in_place<compute_difference>},
    {"symmetric_difference_update", combine_sets_in_place<compute_symmetric_difference>},
    {"issubset",
     [](const Value& self, const Arguments& arguments) -> Value {
       return is_subset(self, bind_set_argument(arguments, "issubset"));
     }},
    {"issuperset",
     [](const Value& self, const Arguments& arguments) -> Value {
       return is_subset(bind_set_argument(arguments, "issuperset"), self);
     }},
    {"isdisjoint",
     [](const Value& self, const Arguments& arguments) -> Value {
       return compute_intersection(get_set_members(self),
                                   get_set_members(bind_set_argument(arguments, "isdisjoint")))
           .empty();
     }},
};

Value Set::get_attribute(std::string_view name) {
  return bind_method(set_method_table, Value(this), name);
}

}  // namespace

bool SetLike::is_equal_to(const Value& other) {
  return compare_to_value(other) == std::partial_ordering::equivalent;
}

std::size_t SetLike::compute_hash() { throw_error("unhashable type: '{}'", get_type_name()); }

std::optional<std::partial_ordering> SetLike::compare_to_value(const Value& other) {
  if (other.get_if<SetLike>() == nullptr) {
    return std::nullopt;
  }
  const std::partial_ordering by_size = *get_length() <=> drumlin::get_length(other);
  const bool nested = by_size < 0 ? is_subset(Value(this), other) : is_subset(other, Value(this));
  return nested ? by_size : std::partial_ordering::unordered;
}

Value SetLike::apply_operator(Operator operation, const Value& other, bool reversed) {
  // A set supports subtraction only with a SetLike operand; a dict view accepts any iterable.
  const bool accepted =
      get_type_name() == "set" ? other.get_if<SetLike>() != nullptr : is_iterable(other);
  if (operation != Operator::Subtract || !accepted) {
    return {};
  }
  const Dict self_members = make_member_dict(to_list(Value(this)));
  const Dict others = make_member_dict(to_list(other));
  return make_object<Set>(reversed ? compute_difference(others, self_members)
                                   : compute_difference(self_members, others));
}

Value make_set(const List& items) { return make_object<Set>(make_member_dict(items)); }

}  // namespace drumlin

#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/methods.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

template <class Base>
class DictView final : public Base {
 public:
  DictView(Value dict, DictViewKind view_kind) : dict_(std::move(dict)), view_kind_(view_kind) {}

  std::string_view get_type_name() const override {
    return view_kind_ == DictViewKind::Keys    ? "dict_keys"
           : view_kind_ == DictViewKind::Items ? "dict_items"
                                               : "dict_values";
  }
  Cursor make_cursor() override { return make_dict_cursor(dict_, view_kind_); }
  std::optional<std::size_t> get_length() override { return dict_.as_dict().size(); }
  std::string to_repr() override {
    return fmt::format("{}({})", get_type_name(), Value(to_list(Value(this))).to_repr());
  }
  bool contains(const Value& needle) override {
    return view_kind_ == DictViewKind::Keys ? drumlin::contains_item(dict_, needle)
                                            : Object::contains(needle);
  }
  Value get_attribute(std::string_view name) override {
    const bool applies = name == "isdisjoint" && view_kind_ != DictViewKind::Values;
    return applies ? resolve_attribute(make_set(to_list(Value(this))), name) : Value();
  }

 private:
  Value dict_;
  DictViewKind view_kind_;
};

template <DictViewKind view_kind>
Value call_dict_view_method(const Value& self) {
  return make_dict_view(self, view_kind);
}

Value call_get_method(const Value& self, const Arguments& arguments) {
  const auto [key, fallback] = arguments.bind_parameters("get", {"key", "default"}, 1);
  if (const Value* found = self.as_dict().find_value(key)) {
    return *found;
  }
  return arguments.positional.size() > 1 ? fallback : get_argument_or_none(fallback);
}

Value call_setdefault_method(const Value& self, const Arguments& arguments) {
  Value value = call_get_method(self, arguments);
  self.as_dict().set_value(arguments.bind_parameters("setdefault", {"key", "default"}, 1)[0],
                           value);
  return value;
}

Value call_dict_pop_method(const Value& self, const Arguments& arguments) {
  const auto [key, fallback] = arguments.bind_parameters("pop", {"key", "default"}, 1);
  if (contains_item(self, key)) {
    return self.as_dict().erase(key);
  }
  if (fallback.is_undefined() && arguments.positional.size() < 2) {
    throw_error("the dict has no key {}", key.to_repr());
  }
  return fallback;
}

Value call_popitem_method(const Value& self) {
  if (self.as_dict().empty()) {
    throw_error("popitem(): dictionary is empty");
  }
  const Value key = std::prev(self.as_dict().end())->first;
  return Value::make_tuple({key, self.as_dict().erase(key)});
}

Value call_dict_update_method(const Value& self, const Arguments& arguments) {
  if (arguments.positional.size() > 1) {
    throw_error("update expected at most 1 argument, got {}", arguments.positional.size());
  }
  for (const Value& other : arguments.positional) {
    require_defined(other);
    self.as_dict().update_entries((other.is_dict() ? other : to_dict(other)).as_dict());
  }
  for (const auto& [name, value] : arguments.named) {
    self.as_dict().set_value(name, value);
  }
  return Value::make_none();
}

Value call_fromkeys_method(const Value& /*self*/, const Arguments& arguments) {
  const auto [keys, value] = arguments.bind_parameters("fromkeys", {"iterable", "value"}, 1);
  Dict entries;
  for (const Value& key : to_list(keys)) {
    entries.set_value(key, get_argument_or_none(value));
  }
  return entries;
}

constexpr Method dict_method_table[] = {
    {"get", call_get_method},
    {"items", call_without_arguments<call_dict_view_method<DictViewKind::Items>>},
    {"keys", call_without_arguments<call_dict_view_method<DictViewKind::Keys>>},
    {"values", call_without_arguments<call_dict_view_method<DictViewKind::Values>>},
    {"update", call_dict_update_method},
    {"pop", call_dict_pop_method},
    {"popitem", call_without_arguments<call_popitem_method>},
    {"setdefault", call_setdefault_method},
    {"fromkeys", call_fromkeys_method},
    {"copy", call_without_arguments<to_dict>},
    {"clear", call_without_arguments<[](const Value& self) {
       self.as_dict() = {};
       return Value::make_none();
     }>},
};

}  // namespace

std::span<const Method> get_dict_methods() { return dict_method_table; }

Value make_dict_view(Value dict, DictViewKind view_kind) {
  return view_kind == DictViewKind::Values
             ? make_object<DictView<Object>>(std::move(dict), view_kind)
             : make_object<DictView<SetLike>>(std::move(dict), view_kind);
}

Cursor make_dict_cursor(Value dict, DictViewKind view_kind) {
  const std::size_t size = dict.as_dict().size();
  return [dict = std::move(dict), view_kind, size,
          next = std::ptrdiff_t{0}]() mutable -> std::optional<Value> {
    if (dict.as_dict().size() != size) {
      throw_error("dictionary changed size during iteration");
    }
    if (std::cmp_equal(next, size)) {
      return std::nullopt;
    }
    const auto& [key, value] = dict.as_dict().begin()[next++];
    return view_kind == DictViewKind::Items  ? Value::make_tuple({key, value})
           : view_kind == DictViewKind::Keys ? key
                                             : value;
  };
}

}  // namespace drumlin

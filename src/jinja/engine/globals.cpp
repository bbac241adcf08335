#include <fmt/format.h>

#include <typeinfo>

#include "jinja/engine/builtins.h"
#include "value/operations.h"
#include "value/python/python_library.h"

namespace drumlin::engine {
namespace {

constexpr std::size_t max_range = 100'000;

Dict make_dict_from_arguments(std::string_view function, const Arguments& arguments) {
  if (arguments.positional.size() > 1) {
    throw Error(fmt::format("{}() takes at most 1 positional argument", function));
  }
  Dict entries;
  for (const Value& argument : arguments.positional) {
    require_defined(argument);
    entries = to_dict(argument);
  }
  for (const auto& [name, value] : arguments.named) {
    entries.set_value(name, value);
  }
  return entries;
}

class Namespace final : public Object {
 public:
  explicit Namespace(Dict initial) : attributes(std::move(initial)) {}

  std::string_view get_type_name() const override { return "Namespace"; }
  Value get_attribute(std::string_view name) override { return attributes[name]; }
  std::string to_repr() override { return fmt::format("<Namespace {}>", attributes.to_repr()); }

  Value attributes;
};

class Cycler final : public Object {
 public:
  explicit Cycler(List items) : items_(std::move(items)) {
    if (items_.empty()) {
      throw Error("at least one item has to be provided");
    }
  }

  std::string_view get_type_name() const override { return "Cycler"; }

  Value get_attribute(std::string_view name) override {
    if (name == "next") {
      return make_bound_method([this](const Arguments& arguments) {
        require_no_arguments("next", arguments);
        return items_[std::exchange(position_, (position_ + 1) % items_.size())];
      });
    }
    if (name == "reset") {
      return make_bound_method([this](const Arguments& arguments) {
        require_no_arguments("reset", arguments);
        position_ = 0;
        return Value::make_none();
      });
    }
    return Dict{
        {"current", items_[position_]}, {"pos", position_}, {"items", Value::make_tuple(items_)}}
        .get_value(name);
  }

 private:
  List items_;
  std::size_t position_ = 0;
};

/// `return` as a value. The interpreter detects it with `is_return_function` and never calls
/// `call_object`.
class ReturnFunction final : public Object {
 public:
  std::string_view get_type_name() const override { return "function"; }
  bool is_callable() const override { return true; }
  Value call_object(const Arguments& /*arguments*/) override {
    throw Error("return() must be called by a macro itself");
  }
};

Value call_range_function(const Arguments& arguments) {
  const List& bounds = require_positional_arguments("range", arguments);
  if (bounds.empty() || bounds.size() > 3) {
    throw Error(fmt::format("range expected 1 to 3 arguments, got {}", bounds.size()));
  }
  const std::int64_t step = bounds.size() == 3 ? bounds[2].as_int() : 1;
  if (step == 0) {
    throw Error("range() arg 3 must not be zero");
  }
  Value numbers = bounds.size() == 1 ? make_range(0, bounds[0].as_int(), 1)
                                     : make_range(bounds[0].as_int(), bounds[1].as_int(), step);
  if (get_length(numbers) > max_range) {
    throw Error(fmt::format("Range too big. The sandbox blocks ranges larger than MAX_RANGE ({}).",
                            max_range));
  }
  return numbers;
}

Value call_joiner_function(const Arguments& arguments) {
  const Value separator = get_argument_or(arguments.bind_parameters("joiner", {"sep"}, 0)[0], ", ");
  return make_function([separator, used = false](const Arguments& call_arguments) mutable {
    require_no_arguments("joiner", call_arguments);
    return std::exchange(used, true) ? separator : Value("");
  });
}

}  // namespace

Value find_global(std::string_view name) {
  if (name == "range") {
    return make_function(call_range_function);
  }
  if (name == "namespace") {
    return make_function([](const Arguments& arguments) {
      return make_object<Namespace>(make_dict_from_arguments("namespace", arguments));
    });
  }
  if (name == "dict") {
    return make_function(
        [](const Arguments& arguments) { return make_dict_from_arguments("dict", arguments); });
  }
  if (name == "cycler") {
    return make_function([](const Arguments& arguments) {
      return make_object<Cycler>(require_positional_arguments("cycler", arguments));
    });
  }
  if (name == "joiner") {
    return make_function(call_joiner_function);
  }
  return name == "return" ? make_object<ReturnFunction>() : Value();
}

bool is_return_function(const Object& object) { return typeid(object) == typeid(ReturnFunction); }

void set_namespace_attribute(const Value& owner, std::string_view name, Value value) {
  auto* found = owner.get_if<Namespace>();
  if (found == nullptr) {
    throw Error("cannot assign attribute on non-namespace object")
        .with_hint("create the object with namespace(), or modify a dict with its update() method");
  }
  found->attributes.as_dict().set_value(name, std::move(value));
}

}  // namespace drumlin::engine

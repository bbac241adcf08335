#include "value/object.h"

#include <algorithm>

#include "common/text.h"
#include "value/python/errors.h"

namespace drumlin {
namespace {

class Function final : public Object {
 public:
  Function(std::function<Value(const Arguments&)> body, Value owner)
      : owner_(std::move(owner)), body_(std::move(body)) {}

  std::string_view get_type_name() const override { return "function"; }
  bool is_callable() const override { return true; }
  Value call_object(const Arguments& arguments) override { return body_(arguments); }

 private:
  Value owner_;
  std::function<Value(const Arguments&)> body_;
};

class Record final : public Object {
 public:
  Record(std::string_view type_name, Dict attributes)
      : type_name_(type_name), attributes_(std::move(attributes)) {}

  std::string_view get_type_name() const override { return type_name_; }
  Value get_attribute(std::string_view name) override { return attributes_.get_value(name); }

 private:
  std::string type_name_;
  Dict attributes_;
};

}  // namespace

void Arguments::bind_parameters_into(std::string_view function,
                                     std::span<const std::string_view> names,
                                     std::size_t required_count, std::span<Value> bound) const {
  if (positional.size() > names.size()) {
    throw_error("{}() takes at most {} ({} given)", function,
                format_count(std::ssize(names), "argument"), positional.size());
  }
  std::ranges::copy(positional, bound.begin());
  for (const auto& [name, value] : named) {
    const std::size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size()) {
      throw_error("{}() got an unexpected keyword argument '{}'", function, name);
    }
    if (position < positional.size()) {
      throw_error("{}() got multiple values for argument '{}'", function, name);
    }
    bound[position] = value;
  }
  for (std::size_t position = positional.size(); position < required_count; ++position) {
    if (!std::ranges::contains(named, names[position], &std::pair<std::string, Value>::first)) {
      throw_error("{}() missing required argument '{}'", function, names[position]);
    }
  }
}

Value Object::get_attribute(std::string_view /*name*/) { return {}; }

Value Object::get_item(const Value& /*key*/) { return {}; }

Value Object::call_object(const Arguments& /*arguments*/) {
  throw_error("'{}' object is not callable", get_type_name());
}

Cursor Object::make_cursor() { return {}; }

std::optional<std::size_t> Object::get_length() { return std::nullopt; }

bool Object::contains(const Value& needle) {
  const Cursor next = make_cursor();
  if (!next) {
    throw_error("argument of type '{}' is not iterable", get_type_name());
  }
  while (const std::optional<Value> item = next()) {
    if (*item == needle) {
      return true;
    }
  }
  return false;
}

std::string Object::to_repr() { return fmt::format("<{}>", get_type_name()); }

std::string Object::to_str() { return to_repr(); }

bool Object::is_truthy() { return get_length() != std::size_t{0}; }

std::optional<double> Object::to_float() { return std::nullopt; }

bool Object::is_equal_to(const Value& other) {
  return other.is_object() && &other.as_object() == this;
}

std::size_t Object::compute_hash() {
  return Value(reinterpret_cast<std::intptr_t>(this)).compute_hash();
}

std::optional<std::partial_ordering> Object::compare_to_value(const Value& /*other*/) {
  return std::nullopt;
}

Value Object::apply_operator(Operator /*operation*/, const Value& /*other*/, bool /*reversed*/) {
  return {};
}

Value Object::make_bound_method(std::function<Value(const Arguments&)> body) {
  return make_object<Function>(std::move(body), Value(this));
}

Value make_function(std::function<Value(const Arguments&)> body) {
  return make_object<Function>(std::move(body), Value());
}

Value make_record(std::string_view type_name, Dict attributes) {
  return make_object<Record>(type_name, std::move(attributes));
}

}  // namespace drumlin

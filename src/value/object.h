#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "value/value.h"

namespace drumlin {

/// The arguments of one call.
struct Arguments {
  List positional;
  std::vector<std::pair<std::string, Value>> named;

  /// Binds the arguments to the parameters `names` as Python does. The first `required_count`
  /// parameters are required; the others are undefined if omitted. Throws an Error for an extra,
  /// missing or unknown argument.
  ///
  ///     auto [name, fallback] = arguments.bind_parameters("var", {"name", "default"}, 1);
  template <std::size_t N>
  std::array<Value, N> bind_parameters(std::string_view function,
                                       const std::string_view (&names)[N],
                                       std::size_t required_count = N) const {
    std::array<Value, N> bound;
    bind_parameters_into(function, names, required_count, bound);
    return bound;
  }

  void bind_parameters_into(std::string_view function, std::span<const std::string_view> names,
                            std::size_t required_count, std::span<Value> bound) const;
};

enum class Operator : std::uint8_t { Add, Subtract, Multiply, Divide, FloorDivide, Modulo, Power };

/// Returns the next item on each call, and nullopt at the end.
using Cursor = std::function<std::optional<Value>()>;

/// The base class of every value that Value does not store natively. Unless noted, the default
/// implementation of a method means that the operation is unsupported.
class Object : public HeapCell {
 public:
  virtual std::string_view get_type_name() const = 0;

  /// Returns `object.name`, or undefined if absent. A method is an attribute created with
  /// `make_bound_method`.
  virtual Value get_attribute(std::string_view name);
  /// Returns `object[key]`, or undefined if absent.
  virtual Value get_item(const Value& key);
  virtual Value call_object(const Arguments& arguments);
  virtual bool is_callable() const { return false; }
  virtual bool is_mapping() const { return false; }

  /// Returns an empty Cursor if the object is not iterable. A mapping yields its keys.
  virtual Cursor make_cursor();
  virtual std::optional<std::size_t> get_length();
  /// By default, searches the items of `make_cursor()` for `needle`.
  virtual bool contains(const Value& needle);

  virtual std::string to_repr();
  /// By default, returns `to_repr()`.
  virtual std::string to_str();
  /// By default, false only if `get_length()` is zero.
  virtual bool is_truthy();
  /// Returns the numeric value, for `float()` and for comparison with built-in numbers.
  virtual std::optional<double> to_float();

  /// By default, compares object identity.
  virtual bool is_equal_to(const Value& other);
  virtual std::size_t compute_hash();
  /// Returns nullopt if the object cannot be ordered relative to `other`.
  virtual std::optional<std::partial_ordering> compare_to_value(const Value& other);
  /// Returns `object OP other`, or `other OP object` if `reversed` is true; undefined if
  /// `operation` is unsupported.
  virtual Value apply_operator(Operator operation, const Value& other, bool reversed);

 protected:
  /// Returns a function that keeps this object alive, so that `body` may capture `this`.
  Value make_bound_method(std::function<Value(const Arguments&)> body);
};

template <std::derived_from<Object> T, class... Parameters>
Value make_object(Parameters&&... parameters) {
  return Value(static_cast<Object*>(new T(std::forward<Parameters>(parameters)...)));
}

Value make_function(std::function<Value(const Arguments&)> body);

/// Returns an object with fixed `attributes`, such as a module.
Value make_record(std::string_view type_name, Dict attributes);

}  // namespace drumlin

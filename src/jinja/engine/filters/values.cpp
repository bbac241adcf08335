#include <array>
#include <cmath>

#include "jinja/engine/activation.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/native_output.h"
#include "value/operations.h"
#include "value/python/numbers.h"

// The filters that convert one value.
namespace drumlin::engine {
namespace {

/// Python's `float(value)`. Returns nullopt where Python raises a TypeError or a ValueError.
std::optional<double> to_optional_float(const Value& value) {
  require_defined(value);
  if (value.is_string()) {
    return parse_float(value.as_string());
  }
  if (value.is_object()) {
    return value.as_object().to_float();
  }
  return is_number(value) ? std::optional(value.as_float()) : std::nullopt;
}

Value apply_int_filter(const Value& input, const Arguments& arguments) {
  const auto [fallback, base] = arguments.bind_parameters("int", {"default", "base"}, 0);
  if (input.is_string()) {
    const std::int64_t radix = get_argument_or(base, 10).as_int();
    if (radix == 0 || (radix >= 2 && radix <= 36)) {
      if (auto parsed = parse_integer(input.as_string(), static_cast<int>(radix))) {
        return std::move(*parsed);
      }
    }
  } else if (is_integer(input) || (is_number(input) && !std::isnan(input.as_float()))) {
    return to_integer(input);
  }
  const std::optional<double> real = to_optional_float(input);
  return real && std::isfinite(*real) ? to_integer(*real) : get_argument_or(fallback, 0);
}

Value apply_float_filter(const Value& input, const Arguments& arguments) {
  const auto [fallback] = arguments.bind_parameters("float", {"default"}, 0);
  const std::optional<double> real = to_optional_float(input);
  return real ? Value(*real) : get_argument_or(fallback, 0.0);
}

Value apply_round_filter(const Value& input, const Arguments& arguments) {
  const auto [precision, method] = arguments.bind_parameters("round", {"precision", "method"}, 0);
  const Value digits = get_argument_or(precision, 0);
  if (get_argument_or(method, "common") == "common") {
    return digits.is_none() ? to_integer(input, Rounding::HalfEven)
                            : round_number(input, digits.as_int());
  }
  if (method != "ceil" && method != "floor") {
    throw Error("method must be common, ceil or floor");
  }
  const Value scale = apply_operator(Operator::Power, 10, digits);
  const Value scaled_integer = to_integer(apply_operator(Operator::Multiply, input, scale),
                                          method == "ceil" ? Rounding::Ceiling : Rounding::Floor);
  return apply_operator(Operator::Divide, scaled_integer, scale);
}

Value apply_abs_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("abs", arguments);
  return compute_absolute_value(input);
}

Value apply_filesizeformat_filter(const Value& input, const Arguments& arguments) {
  const bool binary = arguments.bind_parameters("filesizeformat", {"binary"}, 0)[0].is_truthy();
  const std::optional<double> bytes = to_optional_float(input);
  if (!bytes) {
    throw_error("could not convert {} to float", input.to_repr());
  }
  const double base = binary ? 1024 : 1000;
  if (*bytes < base) {
    return *bytes == 1 ? "1 Byte" : to_integer(*bytes).to_str() + " Bytes";
  }
  const std::string_view prefixes = binary ? "KMGTPEZY" : "kMGTPEZY";
  std::size_t index = 0;
  while (index + 1 < prefixes.size() && !(*bytes < std::pow(base, index + 2))) {
    ++index;
  }
  return fmt::format("{:.1f} {}{}", base * *bytes / std::pow(base, index + 2), prefixes[index],
                     binary ? "iB" : "B");
}

Value apply_default_filter(const Value& input, const Arguments& arguments) {
  const auto [fallback, if_false] =
      arguments.bind_parameters("default", {"default_value", "boolean"}, 0);
  if (!input.is_undefined() && (!if_false.is_truthy() || input.is_truthy())) {
    return input;
  }
  // An undefined default stays undefined, so that a further `default` applies.
  const bool omitted = fallback.is_undefined() && fallback.get_undefined_reason().empty();
  return omitted ? Value("") : fallback;
}

Value apply_attr_filter(const Value& input, const Arguments& arguments) {
  const std::string name = arguments.bind_parameters("attr", {"name"})[0].as_string();
  if (input.is_dict() && resolve_attribute(Dict(), name).is_undefined()) {
    return Value::make_undefined(fmt::format("'dict object' has no attribute '{}'", name));
  }
  return evaluate_attribute_access(input, name);
}

template <Conversion Target>
Value apply_conversion_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("a conversion filter", arguments);
  const Activation* activation = Activation::get_current_activation();
  NativeOutput* output = activation != nullptr ? activation->get_native_output() : nullptr;
  return output != nullptr ? output->mark_conversion(input, Target) : input;
}

Value apply_is_list_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("is_list", arguments);
  return input.get_kind() == Value::Kind::List;
}

}  // namespace

std::span<const NamedBuiltin> get_value_filters() {
  static constexpr auto filters = std::to_array<NamedBuiltin>({
      {"abs", apply_abs_filter},
      {"as_bool", apply_conversion_filter<Conversion::Bool>},
      {"as_native", apply_conversion_filter<Conversion::Literal>},
      {"as_number", apply_conversion_filter<Conversion::Number>},
      {"as_text", apply_conversion_filter<Conversion::Text>},
      {"attr", apply_attr_filter},
      {"d", apply_default_filter},
      {"default", apply_default_filter},
      {"filesizeformat", apply_filesizeformat_filter},
      {"float", apply_float_filter},
      {"int", apply_int_filter},
      {"is_list", apply_is_list_filter},
      {"round", apply_round_filter},
  });
  return filters;
}

}  // namespace drumlin::engine

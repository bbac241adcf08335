#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "translation/context.h"

// The parsed form of `FunctionRule::signature`.
namespace drumlin::translation {

enum class ParameterKind : std::uint8_t {
  Fixed,  ///< Has a `type`.
  Integer,
  Number,
  Numeric,
  Timestamp,
  Temporal,
  Common,  ///< `T`
  Any,
  DatePart,
};

struct Parameter {
  ParameterKind kind = ParameterKind::Any;
  TypeKind type = TypeKind::Unknown;
  bool requires_constant = false;
  bool is_exact = false;
  bool is_optional = false;
  bool is_repeated = false;
  std::optional<TypedSql> default_value;

  /// Returns the cost of passing `argument`, or nullopt if that is not possible.
  std::optional<int> get_cost(const TypedSql& argument) const;
  /// Converts an `argument` that has a cost. A Common parameter leaves it unchanged.
  TypedSql convert_argument(const Origin& origin, const TypedSql& argument) const;
};

struct Signature {
  std::vector<Parameter> parameters;
  Type result_type;
  bool returns_common_type = false;
  std::optional<std::size_t> result_argument_index;

  bool accepts_count(std::size_t argument_count) const;
  /// Returns the parameter of the argument at `index`, for an accepted number of arguments.
  const Parameter& get_parameter(std::size_t index) const;
};

/// Throws `std::logic_error` if `text` is malformed.
Signature parse_signature(std::string_view text);

}  // namespace drumlin::translation

#pragma once

#include <optional>
#include <string_view>

#include "translation/function_rule.h"

namespace drumlin::translation {

/// Returns the literal for a numeric constant such as `-1.50e3`, or nullopt if `text` is not one.
/// It is a Number with the smallest scale that represents it, or a Float if it has over 38 digits.
std::optional<TypedSql> parse_number_literal(std::string_view text);

TypedSql make_boolean_literal(bool value);

/// Returns the value of an integer constant, or nullopt if `value` is not one or exceeds 64 bits.
std::optional<std::int64_t> get_integer_constant(const TypedSql& value);

}  // namespace drumlin::translation

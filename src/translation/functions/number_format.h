#pragma once

#include <string_view>

#include "translation/function_rule.h"

// Numeric format models, such as `$9,999.00`. Each function rejects an element that it lacks.
namespace drumlin::translation {

/// Formats the numeric `call[0]`.
TypedSql format_number(const FunctionCall& call, std::string_view format);

/// Converts the Text `call[0]` to the numeric `type`.
TypedSql parse_number(const FunctionCall& call, std::string_view format, const Type& type);

}  // namespace drumlin::translation

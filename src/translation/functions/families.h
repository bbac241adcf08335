#pragma once

#include <span>

#include "translation/function_rule.h"

// The rule tables. Each is defined in the file with the name of its family.
namespace drumlin::translation {

using FunctionRules = std::span<const FunctionRule>;

FunctionRules get_aggregate_rules();
FunctionRules get_array_rules();
FunctionRules get_conditional_rules();
FunctionRules get_context_rules();
FunctionRules get_conversion_rules();
FunctionRules get_date_arithmetic_rules();
FunctionRules get_date_part_rules();
FunctionRules get_encoding_rules();
FunctionRules get_network_rules();
FunctionRules get_numeric_rules();
FunctionRules get_object_rules();
FunctionRules get_regex_rules();
FunctionRules get_string_rules();
FunctionRules get_unsupported_rules();
FunctionRules get_variant_rules();
FunctionRules get_window_rules();

}  // namespace drumlin::translation

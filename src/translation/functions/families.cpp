#include "translation/functions/families.h"

#include <vector>

namespace drumlin::translation {

std::span<const FunctionRule> get_function_rules() {
  static const std::vector<FunctionRule> all_rules = [] {
    std::vector<FunctionRule> rules;
    for (const FunctionRules family :
         {get_aggregate_rules(), get_array_rules(), get_conditional_rules(), get_context_rules(),
          get_conversion_rules(), get_date_arithmetic_rules(), get_date_part_rules(),
          get_encoding_rules(), get_network_rules(), get_numeric_rules(), get_object_rules(),
          get_regex_rules(), get_string_rules(), get_unsupported_rules(), get_variant_rules(),
          get_window_rules()}) {
      rules.insert(rules.end(), family.begin(), family.end());
    }
    return rules;
  }();
  return all_rules;
}

}  // namespace drumlin::translation

#include "sql/binder/binding_rules.h"

namespace drumlin {

const TypeRules& BindingRules::get_type_rules() const {
  static const TypeRules standard_rules;
  return standard_rules;
}

const FunctionCatalog& BindingRules::get_function_catalog() const {
  static const FunctionCatalog empty_catalog;
  return empty_catalog;
}

std::optional<std::string> BindingRules::get_default_name(const ast::Expression& /*expression*/,
                                                          const BoundQuery& /*query*/) const {
  return std::nullopt;
}

}  // namespace drumlin

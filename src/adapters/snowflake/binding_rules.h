#pragma once

#include "sql/binder/binding_rules.h"

namespace drumlin {

const BindingRules& get_snowflake_binding_rules();
const FunctionCatalog& get_snowflake_function_catalog();

}  // namespace drumlin

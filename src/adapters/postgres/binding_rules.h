#pragma once

#include "sql/binder/binding_rules.h"

namespace drumlin {

const BindingRules& get_postgres_binding_rules();
const TypeRules& get_postgres_type_rules();
const FunctionCatalog& get_postgres_function_catalog();

/// Returns `type` without its length, precision or scale, as most functions return it.
DataType strip_type_modifiers(const DataType& type, const BoundQuery& query);

}  // namespace drumlin

#pragma once

#include <string_view>

#include "value/object.h"

namespace drumlin {

/// Returns the `get`, `keys`, `values` or `items` method of `mapping`, which must iterate over its
/// keys. Returns undefined for any other `name`.
Value bind_mapping_method(Object& mapping, std::string_view name);

}  // namespace drumlin

#pragma once

#include <string_view>

#include "value/object.h"

namespace drumlin {

/// Emulates a dbt dataclass whose attributes are `fields` and whose `to_dict()` returns a copy of
/// them. `extra_attributes` are attributes that `to_dict()` omits or returns as plain values.
Value make_dataclass_value(std::string_view type_name, Dict fields, Dict extra_attributes = {});

}  // namespace drumlin

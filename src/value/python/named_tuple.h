#pragma once

#include <string_view>

#include "value/value.h"

namespace drumlin {

/// Returns a tuple of the values of `fields`, which are also its attributes. `type_name` must
/// outlive the value.
Value make_named_tuple(std::string_view type_name, Dict fields);

}  // namespace drumlin

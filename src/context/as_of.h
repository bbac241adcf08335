#pragma once

#include <string_view>

#include "context/context_state.h"

namespace drumlin {

/// The package name of drumlin's macros that dbt does not have.
inline constexpr std::string_view drumlin_package = "drumlin";

/// Returns the `drumlin` template object, which provides `render_as_of_join`.
Value make_drumlin_macros(ContextState& state);

}  // namespace drumlin

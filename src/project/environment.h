#pragma once

#include <string_view>

#include "value/value.h"

namespace drumlin {

/// Returns the environment variables whose names start with `prefix`, keyed by the name without
/// `prefix`.
Dict read_env_vars_with_prefix(std::string_view prefix);

/// Returns the user-defined entries for the metadata of every artifact.
inline Dict read_custom_env_vars() { return read_env_vars_with_prefix("DBT_ENV_CUSTOM_ENV_"); }

}  // namespace drumlin

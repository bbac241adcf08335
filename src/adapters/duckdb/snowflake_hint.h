#pragma once

#include <string>

#include "common/error.h"

namespace drumlin {

/// Returns a hint that suggests `dialect: snowflake` if Snowflake's SQL probably caused DuckDB's
/// `error`, and otherwise empty text.
std::string suggest_snowflake_dialect(const Error& error);

}  // namespace drumlin

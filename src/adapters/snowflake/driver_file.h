#pragma once

#include <string>

namespace drumlin {

/// Returns the path of Snowflake's driver. In order of precedence: `DRUMLIN_SNOWFLAKE_DRIVER`, the
/// driver that pip installed with this program, the driver in an ADBC driver manifest, or a file
/// name to resolve on the library path.
std::string find_snowflake_driver();

}  // namespace drumlin

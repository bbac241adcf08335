#pragma once

#include "adapters/snowflake/login.h"

namespace drumlin {

/// The ADBC drivers convert each TIMESTAMP_TZ to UTC, where dbt's connector keeps its offset. This
/// reads the offsets from Snowflake's stored result, and applies them to the cells of `result`,
/// which must be that of the login's last statement. Sends nothing if there is no such cell.
void restore_time_offsets(Login& login, QueryResult& result);

}  // namespace drumlin

#pragma once

#include "value/value.h"

// Each module has only the members that dbt exposes.
namespace drumlin {

Value make_re_module();
Value make_datetime_module();
Value make_pytz_module();
Value make_itertools_module();

}  // namespace drumlin

#pragma once

#include <string>
#include <string_view>

#include "common/time.h"
#include "sql/syntax.h"

namespace drumlin {

/// The condition that the timestamp `value` lies in `window`, in dbt's form. A timestamp without a
/// time zone is in UTC.
std::string render_timestamp_in_window(std::string_view value, TimeWindow window);

/// The same for a `value` of any `type`. A date is its midnight in UTC, and text is parsed. An
/// empty `type` is assumed to be a timestamp. Throws if the type cannot denote a point in time.
std::string render_time_in_window(const Syntax& syntax, std::string_view value,
                                  const DataType& type, TimeWindow window);

}  // namespace drumlin

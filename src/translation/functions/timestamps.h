#pragma once

#include <string_view>

#include "translation/function_rule.h"

// Conversions between the representations of dates, times and timestamps.
namespace drumlin::translation {

bool has_time_zone(const Type& type);

/// Returns the TimestampNtz that `value` shows in its own time zone. A Date is unchanged, and a
/// Time is on 1970-01-01.
TypedSql get_local_time(const FunctionCall& call, const TypedSql& value);

/// As `get_local_time`, but a value with a time zone is converted to UTC.
TypedSql get_utc_time(const FunctionCall& call, const TypedSql& value);

/// Returns the offset from UTC in minutes of a temporal `value`. It is 0 without a time zone.
TypedSql get_offset_minutes(const FunctionCall& call, const TypedSql& value);

/// Returns the TimestampTz of the TimestampLtz `instant`, with the offset that `zone` has then.
TypedSql attach_time_zone(const FunctionCall& call, const TypedSql& instant, const TypedSql& zone);

TypedSql make_timestamp_tz(const FunctionCall& call, const TypedSql& instant,
                           const TypedSql& offset_minutes);

/// Returns the value of the same type as `value` whose local time is `local_time_template`. In it,
/// `$1` is the present local time and `$2` is `operand`. A TimestampTz keeps its offset.
TypedSql replace_local_time(const FunctionCall& call, const TypedSql& value,
                            std::string_view local_time_template, const TypedSql& operand);

/// Whether the canonical date part is an hour or a shorter unit.
bool is_time_unit(std::string_view part);

}  // namespace drumlin::translation

#include <fmt/format.h>

#include <array>

#include "translation/functions/families.h"
#include "translation/functions/timestamps.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Rejects `part` unless it is a unit that `value` has.
bool check_unit(const FunctionCall& call, std::string_view part, const TypedSql& value) {
  const bool is_date_unit =
      part == "day" || part == "week" || part == "month" || part == "quarter" || part == "year";
  if (is_time_unit(part) || (is_date_unit && !value.type.is(TypeKind::Time))) {
    return true;
  }
  call.reject(fmt::format("the part {} is not supported for a {}", part,
                          render_snowflake_type(value.type)));
  return false;
}

TypedSql translate_dateadd(FunctionCall& call) {
  const std::string& part = *call[0].constant;
  const TypedSql& value = call[2];
  if (!check_unit(call, part, value)) {
    return value;
  }
  const std::string sum = part == "nanosecond"
                              ? "$1 + to_microseconds(($2 - ($2 % 1000 + 1000) % 1000) // 1000)"
                              : fmt::format("$1 + to_{}s($2)", part);
  if (value.type.is(TypeKind::Date) && is_time_unit(part)) {
    return call.expand(sum, TypeKind::TimestampNtz, {value, call[1]});
  }
  if (value.type.is(TypeKind::Date) && part == "day") {
    return call.expand("$3 + $2::integer", value.type);
  }
  if (value.type.is(TypeKind::Date) || value.type.is(TypeKind::TimestampTz)) {
    return replace_local_time(call, value, sum, call[1]);
  }
  // For a TIMESTAMPTZ, DuckDB also adds days to the local time and hours to the instant.
  return call.expand(sum, value.type, {value, call[1]});
}

TypedSql translate_datediff(FunctionCall& call) {
  const std::string& part = *call[0].constant;
  if (call[1].type.is(TypeKind::Time) != call[2].type.is(TypeKind::Time)) {
    return call.reject("a TIME can be compared only with a TIME");
  }
  if (!check_unit(call, part, call[1])) {
    return make_null_literal();
  }
  const bool compares_instants =
      is_time_unit(part) && (has_time_zone(call[1].type) || has_time_zone(call[2].type));
  const auto get_time = [&](const TypedSql& value) {
    return compares_instants ? get_utc_time(call, call.cast(value, TypeKind::TimestampLtz))
                             : get_local_time(call, value);
  };
  const std::array times = {get_time(call[1]), get_time(call[2])};
  if (part == "week") {
    return call.expand("date_diff('day', date_trunc('week', $1), date_trunc('week', $2)) // 7",
                       Type::make_number(9), times);
  }
  if (part == "nanosecond") {
    return call.expand("date_diff('microsecond', $1, $2)::hugeint * 1000", Type::make_number(21),
                       times);
  }
  return call.expand(fmt::format("date_diff('{}', $1, $2)", part),
                     Type::make_number(is_time_unit(part) ? 18 : 9), times);
}

TypedSql translate_add_months(FunctionCall& call) {
  if (!check_unit(call, "month", call[0])) {
    return call[0];
  }
  return replace_local_time(
      call, call[0],
      "case when $1::date = last_day($1) then $1 + to_days(1) + to_months($2) - to_days(1) "
      "else $1 + to_months($2) end",
      call[1]);
}

TypedSql translate_months_between(FunctionCall& call) {
  const TypedSql microseconds = call.expand(
      "date_diff('month', $2, $1) * 2678400000000 + "
      "case when day($1) = day($2) or ($1::date = last_day($1) and $2::date = last_day($2)) then 0 "
      "else date_diff('microsecond', date_trunc('month', $1), $1) - "
      "date_diff('microsecond', date_trunc('month', $2), $2) end",
      Type::make_number(18), {get_local_time(call, call[0]), get_local_time(call, call[1])});
  constexpr std::int64_t microseconds_in_31_days = 2'678'400'000'000;
  return call.apply_operator("/", microseconds, make_integer_literal(microseconds_in_31_days));
}

TypedSql translate_convert_timezone(FunctionCall& call) {
  if (call[0].constant == "UTC" && call.get_session().time_zone == "UTC") {
    return call[1];
  }
  return attach_time_zone(call, call[1], call[0]);
}

TypedSql translate_timestamp_from_parts(FunctionCall& call) {
  const TypedSql local_time = call.expand(
      "make_date($1, 1, 1) + to_months($2 - 1) + to_days($3 - 1) + "
      "to_hours($4) + to_minutes($5) + to_seconds($6) + to_microseconds($7 // 1000)",
      TypeKind::TimestampNtz);
  if (call.size() < 8) {
    return call.cast(local_time, call.result_type);
  }
  const TypedSql zone{.sql = "$2", .type = TypeKind::Text};
  const TypedSql instant{.sql = "timezone($2, $1)", .type = TypeKind::TimestampLtz};
  return call.expand(attach_time_zone(call, instant, zone).sql, TypeKind::TimestampTz,
                     {local_time, call[7]});
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"dateadd timeadd timestampadd", "part, integer, temporal -> ?", "", Scalar, translate_dateadd},
    {"datediff timediff timestampdiff", "part, temporal, temporal -> number(21,0)", "", Scalar,
     translate_datediff},
    {"add_months", "temporal, integer -> $1", "", Scalar, translate_add_months},
    {"months_between", "timestamp, timestamp -> number(27,6)", "", Scalar,
     translate_months_between},
    {"convert_timezone", "text, ltz -> tz", "", Scalar, translate_convert_timezone},
    {"convert_timezone", "text, text, ntz -> ntz", "timezone($2, timezone($1, $3))"},

    {"date_from_parts datefromparts", "integer, integer, integer -> date",
     "(make_date($1, 1, 1) + to_months($2 - 1))::date + ($3 - 1)::integer"},
    {"time_from_parts timefromparts", "integer, integer, integer, integer=0 -> time",
     "time '00:00:00' + to_seconds(($1 * 60 + $2) * 60 + $3) + to_microseconds($4 // 1000)"},
    {"timestamp_from_parts timestampfromparts timestamp_ntz_from_parts timestampntzfromparts",
     "date, time -> ntz", "$1 + $2"},
    {"timestamp_from_parts timestampfromparts timestamp_ntz_from_parts timestampntzfromparts",
     "integer, integer, integer, integer, integer, integer, integer=0 -> ntz", "", Scalar,
     translate_timestamp_from_parts},
    {"timestamp_ltz_from_parts timestampltzfromparts",
     "integer, integer, integer, integer, integer, integer, integer=0 -> ltz", "", Scalar,
     translate_timestamp_from_parts},
    {"timestamp_tz_from_parts timestamptzfromparts",
     "integer, integer, integer, integer, integer, integer, integer=0, text? -> tz", "", Scalar,
     translate_timestamp_from_parts},
});

}  // namespace

FunctionRules get_date_arithmetic_rules() { return rules; }

}  // namespace drumlin::translation

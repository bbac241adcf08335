#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "translation/functions/families.h"
#include "translation/functions/timestamps.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

enum class PartSource : std::uint8_t { LocalDate, LocalTime, UtcTime, Offset };

struct DatePart {
  std::string_view name;
  PartSource source;        ///< What `$1` is in `duckdb`.
  std::string_view duckdb;  ///< Weeks follow the defaults of WEEK_START and WEEK_OF_YEAR_POLICY.
  int precision;
};

constexpr auto date_parts = std::to_array<DatePart>({
    {"year", PartSource::LocalDate, "year($1)", 4},
    {"quarter", PartSource::LocalDate, "quarter($1)", 2},
    {"month", PartSource::LocalDate, "month($1)", 2},
    {"week", PartSource::LocalDate, "week($1)", 2},
    {"weekiso", PartSource::LocalDate, "week($1)", 2},
    {"yearofweek", PartSource::LocalDate, "isoyear($1)", 4},
    {"yearofweekiso", PartSource::LocalDate, "isoyear($1)", 4},
    {"day", PartSource::LocalDate, "day($1)", 2},
    {"dayofweek", PartSource::LocalDate, "dayofweek($1)", 2},
    {"dayofweekiso", PartSource::LocalDate, "isodow($1)", 2},
    {"dayofyear", PartSource::LocalDate, "dayofyear($1)", 4},
    {"hour", PartSource::LocalTime, "hour($1)", 2},
    {"minute", PartSource::LocalTime, "minute($1)", 2},
    {"second", PartSource::LocalTime, "second($1)", 2},
    {"nanosecond", PartSource::LocalTime, "microsecond($1) % 1000000 * 1000", 9},
    {"epoch_second", PartSource::UtcTime, "date_diff('second', timestamp '1970-01-01', $1)", 18},
    {"epoch_millisecond", PartSource::UtcTime,
     "date_diff('millisecond', timestamp '1970-01-01', $1)", 18},
    {"epoch_microsecond", PartSource::UtcTime, "epoch_us($1)", 18},
    {"epoch_nanosecond", PartSource::UtcTime, "epoch_us($1)::hugeint * 1000", 21},
    {"timezone_hour", PartSource::Offset, "$1::integer // 60", 2},
    {"timezone_minute", PartSource::Offset, "$1 % 60", 2},
});

TypedSql reject_part(const FunctionCall& call, std::string_view part, const Type& type) {
  return call.reject(
      fmt::format("the part {} is not supported for a {}", part, render_snowflake_type(type)));
}

TypedSql extract_part(const FunctionCall& call, std::string_view name, const TypedSql& value) {
  const auto* part = std::ranges::find(date_parts, name, &DatePart::name);
  if (part == date_parts.end() ||
      (value.type.is(TypeKind::Time) && part->source != PartSource::LocalTime) ||
      (value.type.is(TypeKind::Date) && part->source == PartSource::UtcTime &&
       part->name != "epoch_second")) {
    return reject_part(call, name, value.type);
  }
  TypedSql source;
  if (part->source == PartSource::Offset) {
    source = get_offset_minutes(call, value);
  } else if (part->source == PartSource::UtcTime) {
    source = get_utc_time(call, value);
  } else {
    source = get_local_time(call, value);
  }
  return call.expand(part->duckdb, Type::make_number(part->precision), {source});
}

TypedSql translate_date_part(FunctionCall& call) {
  return extract_part(call, *call[0].constant, call[1]);
}

/// Translates a function whose name is a date part.
TypedSql translate_named_part(FunctionCall& call) {
  return extract_part(call, find_date_part(call.name).value_or(""), call[0]);
}

/// Expands the rule's template, in which `$1` is the local time of the first argument.
TypedSql expand_with_local_time(FunctionCall& call) {
  if (call[0].type.is(TypeKind::Time)) {
    return call.reject("the argument must be a DATE or a TIMESTAMP, but is a TIME");
  }
  call.arguments[0] = get_local_time(call, call[0]);
  return call.expand(call.get_rule().duckdb, call.result_type);
}

/// Returns DuckDB's name for the unit to which `part` truncates, or nullopt if there is none.
std::optional<std::string_view> find_truncation_unit(std::string_view part) {
  if (part == "weekiso") {
    return "week";
  }
  if (part == "yearofweekiso") {
    return "isoyear";
  }
  if (part == "nanosecond") {
    return "microsecond";
  }
  if (is_time_unit(part) || part == "day" || part == "week" || part == "month" ||
      part == "quarter" || part == "year") {
    return part;
  }
  return std::nullopt;
}

TypedSql truncate_to_part(const FunctionCall& call, std::string_view part, const TypedSql& value) {
  const std::optional<std::string_view> unit = find_truncation_unit(part);
  if (!unit || (value.type.is(TypeKind::Time) && !is_time_unit(part))) {
    return reject_part(call, part, value.type);
  }
  if (value.type.is(TypeKind::TimestampLtz) && is_time_unit(part)) {
    // Subtraction keeps the offset of a local time that occurs twice.
    return call.expand(fmt::format("$1 - ($1::timestamp - date_trunc('{}', $1::timestamp))", *unit),
                       value.type, {value});
  }
  return replace_local_time(call, value, fmt::format("date_trunc('{}', $1)", *unit),
                            make_null_literal());
}

TypedSql translate_date_trunc(FunctionCall& call) {
  return truncate_to_part(call, *call[0].constant, call[1]);
}

TypedSql translate_trunc(FunctionCall& call) {
  return truncate_to_part(call, *call[1].constant, call[0]);
}

TypedSql translate_last_day(FunctionCall& call) {
  const std::string part = call.size() > 1 ? *call[1].constant : "month";
  const std::optional<std::string_view> unit = find_truncation_unit(part);
  if (!unit || is_time_unit(part) || call[0].type.is(TypeKind::Time)) {
    return reject_part(call, part, call[0].type);
  }
  // An ISO year has 364 or 371 days.
  const std::string next_start =
      unit == "isoyear" ? "date_trunc('isoyear', date_trunc('isoyear', $1) + interval 371 day)"
                        : fmt::format("(date_trunc('{0}', $1) + interval 1 {0})", *unit);
  return call.expand(fmt::format("{}::date - 1", next_start), TypeKind::Date,
                     {get_local_time(call, call[0])});
}

TypedSql translate_adjacent_day(FunctionCall& call) {
  const TypedSql weekday = call.expand(
      "coalesce(list_position(['mo', 'tu', 'we', 'th', 'fr', 'sa', 'su'], "
      "lower(left(ltrim($2, ' '), 2))), "
      "case when $2 is not null then error($2 || ' is not a day of the week') end)",
      Type::make_number(1));
  return call.expand(call.name == "next_day" ? "$1 + (($2 - isodow($1) + 6) % 7 + 1)::integer"
                                             : "$1 - ((isodow($1) - $2 + 6) % 7 + 1)::integer",
                     TypeKind::Date, {call.cast(call[0], TypeKind::Date), weekday});
}

TypedSql translate_time_slice(FunctionCall& call) {
  const Type& type = call[0].type;
  const std::string& part = *call[2].constant;
  const std::string boundary = to_upper(call[3].constant.value_or(""));
  if (!type.is(TypeKind::Date) && !type.is(TypeKind::TimestampNtz)) {
    return call.reject("the argument must be a DATE or a TIMESTAMP_NTZ");
  }
  if (find_truncation_unit(part) != part || (part.ends_with("second") && part != "second") ||
      (type.is(TypeKind::Date) && is_time_unit(part))) {
    return reject_part(call, part, type);
  }
  if (boundary != "START" && boundary != "END") {
    return call.reject("the last argument must be 'START' or 'END'");
  }
  const TypedSql width = call.expand(
      fmt::format("to_{}s(case when $2 < 1 then error('the slice length must be positive, but is ' "
                  "|| $2) else $2 end)",
                  part),
      TypeKind::Text);
  return replace_local_time(
      call, call[0],
      fmt::format("time_bucket($2, $1::timestamp, timestamp '{}'){}",
                  part == "week" ? "1969-12-29" : "1970-01-01", boundary == "END" ? " + $2" : ""),
      width);
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"date_part extract", "part, temporal -> ?", "", Scalar, translate_date_part},
    {"year quarter month week weekofyear weekiso yearofweek yearofweekiso day dayofmonth dayofweek "
     "dayofweekiso dayofyear hour minute second",
     "temporal -> ?", "", Scalar, translate_named_part},
    {"dayname", "temporal -> text", "strftime($1, '%a')", Scalar, expand_with_local_time},
    {"monthname", "temporal -> text", "strftime($1, '%b')", Scalar, expand_with_local_time},
    {"date_trunc", "part, temporal -> $2", "", Scalar, translate_date_trunc},
    {"trunc truncate", "temporal, part -> $1", "", Scalar, translate_trunc},
    {"last_day", "temporal, part? -> date", "", Scalar, translate_last_day},
    {"next_day previous_day", "temporal, text -> date", "", Scalar, translate_adjacent_day},
    {"time_slice", "temporal, integer, part, const text='START' -> $1", "", Scalar,
     translate_time_slice},
});

}  // namespace

FunctionRules get_date_part_rules() { return rules; }

}  // namespace drumlin::translation

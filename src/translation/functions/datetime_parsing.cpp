#include "translation/functions/datetime_parsing.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "common/text.h"
#include "translation/functions/datetime_format.h"
#include "translation/functions/support.h"
#include "translation/functions/timestamps.h"

namespace drumlin::translation {
namespace {

/// Matches the end of a time of day. Group 1 has at most six fractional digits, group 2 is AM or
/// PM, and group 3 is the offset.
constexpr std::string_view time_suffix_pattern =
    R"('(:\d\d?(?:\.\d{1,6})?)\d{0,3}( ?[AaPp][Mm])? ?(Z|[+-]\d\d?(?::?\d\d)?)?( \d{4})?$')";

/// An integer is a count of seconds, milliseconds, microseconds or nanoseconds by its magnitude.
constexpr std::string_view epoch_template =
    "try(make_timestamp(case when abs($1::bigint) < 31536000000 then $1::bigint * 1000000 "
    "when abs($1::bigint) < 31536000000000 then $1::bigint * 1000 "
    "when abs($1::bigint) < 31536000000000000 then $1::bigint else $1::bigint // 1000 end))";

constexpr std::string_view timestamp_branches =
    R"(when regexp_full_match($1, '\d{4}-\d\d?-\d\d?([T ](2[0-3]|[01]?\d):[\d:.]+)?') )"
    "then try_cast($1 as timestamp) "
    R"(when regexp_full_match($1, '\d{4}-\d\d?-\d\d?[T ](2[0-3]|[01]?\d)') )"
    "then try_cast($1 || ':00' as timestamp) "
    R"(when regexp_matches($1, '\d{4}') then try_strptime($1, ['%d-%b-%Y', '%d-%B-%Y', )"
    "'%m/%d/%Y', '%m/%d/%Y %H:%M:%S', '%a %b %d %H:%M:%S %Y', '%a, %d %b %Y %H:%M:%S', "
    "'%a, %d %b %Y %H:%M:%S.%f', '%a, %d %b %Y %I:%M:%S %p', '%a, %d %b %Y %I:%M:%S.%f %p'])";

constexpr std::string_view time_branches =
    "when contains($1, ':') then try_strptime($1, ['%H:%M:%S', '%H:%M:%S.%f', '%H:%M', "
    "'%I:%M:%S %p', '%I:%M:%S.%f %p', '%I:%M %p'])";

/// Parses the placeholder `$1` by the formats of Snowflake's AUTO detection.
ParsedTimestamp detect_format(const FunctionCall& call) {
  const TypedSql without_offset{
      .sql = fmt::format(R"(regexp_replace(trim($1), {}, '\1\2\4'))", time_suffix_pattern),
      .type = TypeKind::Text};
  const bool is_time = call.result_type.is(TypeKind::Time);
  const std::string local_time =
      fmt::format(R"(case when regexp_full_match($1, '-?\d+') then {} {} end)",
                  is_time ? fmt::format("date_trunc('second', {})", epoch_template)
                          : std::string(epoch_template),
                  is_time ? time_branches : timestamp_branches);
  return {
      .local_time = call.expand(local_time, TypeKind::TimestampNtz, {without_offset}),
      .offset_text = {.sql = fmt::format("regexp_extract(trim($1), {}, 3)", time_suffix_pattern),
                      .type = TypeKind::Text}};
}

/// Returns the minutes of `offset_text`, or null if it is empty.
TypedSql parse_offset(const FunctionCall& call, const TypedSql& offset_text) {
  const TypedSql parts = call.expand(
      R"(regexp_extract(replace(upper($1), 'Z', '0'), '([+-]?)(\d\d?):?(\d*)', ['s', 'h', 'm']))",
      TypeKind::Text, {offset_text});
  return call.expand(
      "case when struct_extract($1, 's') = '-' then -1 else 1 end * "
      "(try_cast(struct_extract($1, 'h') as integer) * 60 + ('0' || struct_extract($1, "
      "'m'))::integer)",
      Type::make_number(4), {parts});
}

TypedSql apply_offset(const FunctionCall& call, const ParsedTimestamp& parsed,
                      bool detects_format) {
  // Without an offset the local time is in the session's zone, unless it is a count from the epoch.
  const TypedSql is_epoch{
      .sql = detects_format ? R"(regexp_full_match(trim($1), '-?\d+'))" : "false",
      .type = TypeKind::Boolean};
  TypedSql result{
      .sql =
          "(case when $2 is not null or $3 then timezone('UTC', $1 - to_minutes(coalesce($2, 0))) "
          "else $1::timestamptz end)",
      .type = TypeKind::TimestampLtz};
  if (call.result_type.is(TypeKind::TimestampTz)) {
    const TypedSql instant{.sql = "$1", .type = TypeKind::TimestampLtz};
    const TypedSql offset_minutes{
        .sql = fmt::format("coalesce($2, {})", get_offset_minutes(call, instant).sql),
        .type = Type::make_number(4)};
    result = call.expand(make_timestamp_tz(call, instant, offset_minutes).sql, call.result_type,
                         {result, {.sql = "$2", .type = offset_minutes.type}});
  }
  return call.expand(result.sql, call.result_type,
                     {parsed.local_time, parse_offset(call, parsed.offset_text), is_epoch});
}

/// Whether `text` is a valid `YYYY-MM-DD` or `YYYY-MM-DD HH24:MI:SS`, which DuckDB reads as it is.
bool is_plain_iso_text(std::string_view text) {
  constexpr std::string_view layout = "0000-00-00 00:00:00";
  const auto matches_layout = [](char character, char expected) {
    return expected == '0' ? character >= '0' && character <= '9' : character == expected;
  };
  if ((text.size() != 10 && text.size() != layout.size()) ||
      !std::ranges::equal(text, layout.substr(0, text.size()), matches_layout)) {
    return false;
  }
  const auto read_field = [&](std::size_t offset, std::size_t size) {
    return offset < text.size() ? std::stoi(std::string(text.substr(offset, size))) : 0;
  };
  const std::chrono::year_month_day date =
      std::chrono::year(read_field(0, 4)) / read_field(5, 2) / read_field(8, 2);
  return date.ok() && read_field(11, 2) < 24 && read_field(14, 2) < 60 && read_field(17, 2) < 60;
}

/// Returns a DuckDB literal if the argument is plain ISO text, so that DuckDB can prune by it.
std::optional<TypedSql> fold_iso_literal(const FunctionCall& call) {
  if (!call[0].constant || !is_plain_iso_text(*call[0].constant) ||
      call.result_type.is(TypeKind::Time)) {
    return std::nullopt;
  }
  if (call.result_type.is(TypeKind::Date)) {
    return call.expand(fmt::format("date '{}'", call[0].constant->substr(0, 10)), TypeKind::Date);
  }
  return call.cast(
      call.expand(fmt::format("timestamp '{}'", *call[0].constant), TypeKind::TimestampNtz),
      call.result_type);
}

}  // namespace

TypedSql parse_temporal(const FunctionCall& call, std::string_view format) {
  const bool detects_format = equals_ignoring_case(format, "AUTO");
  if (std::optional<TypedSql> literal = detects_format ? fold_iso_literal(call) : std::nullopt) {
    return std::move(*literal);
  }
  const ParsedTimestamp parsed =
      detects_format ? detect_format(call) : parse_with_format(call, format);
  const TypedSql converted = has_time_zone(call.result_type)
                                 ? apply_offset(call, parsed, detects_format)
                                 : call.cast(parsed.local_time, call.result_type);
  const std::string type_name = render_snowflake_type(call.result_type);
  return complete_conversion(
      call, converted,
      detects_format ? type_name : fmt::format("{} by the format {}", type_name, format));
}

}  // namespace drumlin::translation

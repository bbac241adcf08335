#include "translation/functions/timestamps.h"

namespace drumlin::translation {

bool has_time_zone(const Type& type) {
  return type.is(TypeKind::TimestampLtz) || type.is(TypeKind::TimestampTz);
}

TypedSql get_local_time(const FunctionCall& call, const TypedSql& value) {
  if (value.type.is(TypeKind::Time)) {
    return call.expand("date '1970-01-01' + $1", TypeKind::TimestampNtz, {value});
  }
  return has_time_zone(value.type) ? call.cast(value, TypeKind::TimestampNtz) : value;
}

TypedSql get_utc_time(const FunctionCall& call, const TypedSql& value) {
  if (!has_time_zone(value.type)) {
    return get_local_time(call, value);
  }
  return call.expand("make_timestamp(epoch_us($1))", TypeKind::TimestampNtz,
                     {call.cast(value, TypeKind::TimestampLtz)});
}

TypedSql get_offset_minutes(const FunctionCall& call, const TypedSql& value) {
  std::string_view offset = "case when $1 is not null then 0 end";
  if (value.type.is(TypeKind::TimestampTz)) {
    offset = "struct_extract($1, 'offset_minutes')";
  } else if (value.type.is(TypeKind::TimestampLtz)) {
    offset = "date_part('timezone', $1) // 60";
  }
  return call.expand(offset, Type::make_number(4), {value});
}

TypedSql attach_time_zone(const FunctionCall& call, const TypedSql& instant, const TypedSql& zone) {
  const TypedSql offset_minutes{.sql = "((epoch_us(timezone($2, $1)) - epoch_us($1)) // 60000000)",
                                .type = Type::make_number(4)};
  return call.expand(
      make_timestamp_tz(call, {.sql = "$1", .type = instant.type}, offset_minutes).sql,
      TypeKind::TimestampTz, {instant, zone});
}

TypedSql make_timestamp_tz(const FunctionCall& call, const TypedSql& instant,
                           const TypedSql& offset_minutes) {
  return call.expand(
      "case when $1 is not null and $2 is not null then "
      "struct_pack(instant := $1, offset_minutes := $2::integer) end",
      TypeKind::TimestampTz, {instant, offset_minutes});
}

TypedSql replace_local_time(const FunctionCall& call, const TypedSql& value,
                            std::string_view local_time_template, const TypedSql& operand) {
  const auto compute_local_time = [&](const TypedSql& source, const TypedSql& second_value) {
    return call.expand(local_time_template, TypeKind::TimestampNtz,
                       {get_local_time(call, source), second_value});
  };
  if (!value.type.is(TypeKind::TimestampTz)) {
    return call.cast(compute_local_time(value, operand), value.type);
  }
  const TypedSql placeholder{.sql = "$1", .type = value.type};
  const TypedSql offset_minutes = get_offset_minutes(call, placeholder);
  const TypedSql instant = call.expand(
      "timezone('UTC', $1 - to_minutes($2))", TypeKind::TimestampLtz,
      {compute_local_time(placeholder, {.sql = "$2", .type = operand.type}), offset_minutes});
  return call.expand(make_timestamp_tz(call, instant, offset_minutes).sql, value.type,
                     {value, operand});
}

bool is_time_unit(std::string_view part) {
  return part == "hour" || part == "minute" || (part.ends_with("second") && !part.contains('_'));
}

}  // namespace drumlin::translation

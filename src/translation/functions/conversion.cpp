#include <fmt/format.h>

#include <array>

#include "common/text.h"
#include "translation/functions/datetime_format.h"
#include "translation/functions/datetime_parsing.h"
#include "translation/functions/families.h"
#include "translation/functions/number_format.h"
#include "translation/functions/support.h"
#include "translation/functions/timestamps.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

TypedSql convert_argument(const FunctionCall& call, const Type& type) {
  return is_try_form(call) ? call.try_cast(call[0], type) : call.cast(call[0], type);
}

TypedSql translate_cast(FunctionCall& call) { return convert_argument(call, call.result_type); }

/// Converts a count of 10^-`scale` seconds since the epoch.
TypedSql convert_scaled_epoch(const FunctionCall& call, std::int64_t scale) {
  if (scale < 0 || scale > 9) {
    return call.reject(fmt::format("the scale must be from 0 to 9, but is {}", scale));
  }
  // The factor is in nanoseconds, so that it is an integer.
  TypedSql utc_time = call.expand(
      fmt::format("make_timestamp((floor($1::decimal(38, 9) * 1{})::hugeint // 1000)::bigint)",
                  std::string(static_cast<std::size_t>(9 - scale), '0')),
      TypeKind::TimestampNtz);
  if (!has_time_zone(call.result_type)) {
    return utc_time;
  }
  return call.cast(call.expand("timezone('UTC', $1)", TypeKind::TimestampLtz, {utc_time}),
                   call.result_type);
}

/// A number in a Variant is an instant, so as a TimestampNtz it is in the session's time zone.
TypedSql convert_variant_to_local_time(const FunctionCall& call) {
  const TypedSql value = make_placeholder(call, 0);
  const TypedSql text = call.cast(value, TypeKind::Text);
  const TypedSql instant =
      call.call_function(is_try_form(call) ? "try_to_timestamp_ltz" : "to_timestamp_ltz", {text});
  return substitute_arguments(
      call,
      call.expand("case when json_type($1) in ('BIGINT', 'UBIGINT') then $2::timestamp else $3 end",
                  call.result_type, {value, instant, call.call_function(call.name, {text})}));
}

TypedSql translate_to_temporal(FunctionCall& call) {
  const Type type = call[0].type;
  if (call.size() > 1 && !call[1].constant) {
    return call.reject("the format or scale must be a literal");
  }
  if (const auto scale = call.size() > 1 ? get_integer_constant(call[1]) : std::nullopt) {
    return type.is_numeric() && call.result_type.is_timestamp()
               ? convert_scaled_epoch(call, *scale)
               : call.reject("a scale requires a numeric argument and a TIMESTAMP result");
  }
  if (call.size() == 1 && type.is(TypeKind::Variant) &&
      call.result_type.is(TypeKind::TimestampNtz) && call.get_session().time_zone != "UTC") {
    return convert_variant_to_local_time(call);
  }
  const bool is_parsed = call.size() > 1 || type.is(TypeKind::Text) || type.is(TypeKind::Variant) ||
                         (call.name == "date" && type.is_integer());
  if (!is_parsed || type.is_temporal()) {
    return translate_cast(call);
  }
  call.arguments[0] = call.cast(call[0], TypeKind::Text);
  return parse_temporal(call, call.size() > 1 ? *call[1].constant : "AUTO");
}

/// The defaults of DATE_OUTPUT_FORMAT and of the related parameters.
std::string_view get_default_output_format(const Type& type) {
  if (type.is(TypeKind::Date)) {
    return "YYYY-MM-DD";
  }
  if (type.is(TypeKind::Time)) {
    return "HH24:MI:SS";
  }
  return has_time_zone(type) ? "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM" : "YYYY-MM-DD HH24:MI:SS.FF3";
}

TypedSql format_binary(const FunctionCall& call, std::string_view format) {
  const std::string name = to_upper(format);
  if (name == "HEX" || name == "BASE64") {
    return call.call_function(name == "HEX" ? "hex_encode" : "base64_encode", {call[0]});
  }
  if (name == "UTF-8" || name == "UTF8") {
    return call.expand("decode($1)", TypeKind::Text);
  }
  return call.reject("the format of a BINARY must be 'HEX', 'BASE64' or 'UTF-8'");
}

TypedSql translate_to_char(FunctionCall& call) {
  const Type& type = call[0].type;
  if (call.size() > 1 && !call[1].constant) {
    return call.cast(make_null_literal(), TypeKind::Text);
  }
  if (type.is_temporal()) {
    return substitute_arguments(
        call,
        format_temporal(call, type,
                        call.size() > 1 ? *call[1].constant : get_default_output_format(type)));
  }
  if (call.size() == 1 || type.is(TypeKind::Null)) {
    return translate_cast(call);
  }
  if (type.is_numeric()) {
    return format_number(call, *call[1].constant);
  }
  if (type.is(TypeKind::Binary)) {
    return format_binary(call, *call[1].constant);
  }
  return call.reject(fmt::format("a format is not supported for a {}; cast the argument first",
                                 render_snowflake_type(type)));
}

/// Converts the first argument to the numeric `type`, by the format `call[1]` if `has_format`.
TypedSql convert_to_numeric(FunctionCall& call, const Type& type, bool has_format) {
  if (!has_format || equals_ignoring_case(*call[1].constant, "AUTO")) {
    return convert_argument(call, type);
  }
  call.arguments[0] = call.cast(call[0], TypeKind::Text);
  return parse_number(call, *call[1].constant, type);
}

TypedSql translate_to_number(FunctionCall& call) {
  const bool has_format = call.size() > 1 && call[1].type.is(TypeKind::Text) && call[1].constant;
  const std::size_t precision_index = has_format ? 2 : 1;
  const auto read_parameter = [&](std::size_t index, std::int64_t default_value) {
    return index < call.size() ? get_integer_constant(call[index]).value_or(-1) : default_value;
  };
  const std::int64_t precision = read_parameter(precision_index, max_precision);
  const std::int64_t scale = read_parameter(precision_index + 1, 0);
  if (call.size() > precision_index + 2 || precision < 1 || precision > max_precision ||
      scale < 0 || scale > precision || scale == max_precision) {
    return call.reject(
        "the format, precision and scale must be literals, with a precision from 1 to 38 and a "
        "scale from 0 to the precision");
  }
  return convert_to_numeric(
      call, Type::make_number(static_cast<int>(precision), static_cast<int>(scale)), has_format);
}

TypedSql translate_to_double(FunctionCall& call) {
  return convert_to_numeric(call, TypeKind::Float, call.size() > 1 && call[1].constant);
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"to_char to_varchar", "any, const text? -> text", "", Scalar, translate_to_char},
    {"to_date date try_to_date", "any, any? -> date", "", Scalar, translate_to_temporal},
    {"to_time time try_to_time", "any, any? -> time", "", Scalar, translate_to_temporal},
    {"to_timestamp to_timestamp_ntz try_to_timestamp try_to_timestamp_ntz", "any, any? -> ntz", "",
     Scalar, translate_to_temporal},
    {"to_timestamp_ltz try_to_timestamp_ltz", "any, any? -> ltz", "", Scalar,
     translate_to_temporal},
    {"to_timestamp_tz try_to_timestamp_tz", "any, any? -> tz", "", Scalar, translate_to_temporal},
    {"to_number to_decimal to_numeric try_to_number try_to_decimal try_to_numeric",
     "any, any... -> ?", "", Scalar, translate_to_number},
    {"to_double try_to_double", "any, const text? -> float", "", Scalar, translate_to_double},
    {"to_boolean try_to_boolean", "any -> boolean", "", Scalar, translate_cast},
    {"to_variant", "any -> variant", "", Scalar, translate_cast},
    {"to_object", "any -> object", "", Scalar, translate_cast},
    {"to_array", "any -> array", "", Scalar, translate_cast},
});

}  // namespace

FunctionRules get_conversion_rules() { return rules; }

}  // namespace drumlin::translation

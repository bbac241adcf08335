#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "translation/functions/families.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

TypedSql translate_current_time(FunctionCall& call) {
  const std::int64_t digit_count = get_integer_constant(call[0]).value_or(-1);
  if (digit_count < 0 || digit_count > 9) {
    return call.reject("the precision must be an integer from 0 to 9");
  }
  const TypedSql now = call.expand(
      digit_count >= 6 ? "now()"
                       : fmt::format("now() - to_microseconds(epoch_us(now()) % 1{})",
                                     std::string(static_cast<std::size_t>(6 - digit_count), '0')),
      TypeKind::TimestampLtz);
  return call.cast(now, call.result_type);
}

template <std::string Session::* setting>
TypedSql get_session_setting(FunctionCall& call) {
  const std::string& value = call.get_session().*setting;
  return value.empty() ? call.cast(make_null_literal(), TypeKind::Text) : make_text_literal(value);
}

TypedSql translate_uniform(FunctionCall& call) {
  const TypedSql fraction =
      call.expand("(md5_number_lower($3::varchar) >> 11) / pow(2, 53)", TypeKind::Float);
  const std::array values = {call[0], call[1], fraction};
  if (call.result_type.is(TypeKind::Float)) {
    return call.expand("$1 + ($2 - $1) * $3", TypeKind::Float, values);
  }
  const int scale = std::max(call[0].type.scale, call[1].type.scale);
  return call.expand(
      fmt::format(
          "cast($1 + floor((($2::double - $1) * 1e{0} + 1) * $3) / 1e{0} as decimal(38, {0}))",
          scale),
      Type::make_number(max_precision, scale), values);
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"current_timestamp localtimestamp", "const integer=9 -> ltz", "", Scalar,
     translate_current_time, Dependency::CurrentTime},
    {"current_time localtime", "const integer=9 -> time", "", Scalar, translate_current_time,
     Dependency::CurrentTime},
    {"getdate systimestamp", "-> ltz", "now()", Scalar, nullptr, Dependency::CurrentTime},
    {"sysdate", "-> ntz", "timezone('UTC', now())", Scalar, nullptr, Dependency::CurrentTime},
    {"current_date", "-> date", "today()", Scalar, nullptr, Dependency::CurrentTime},

    {"current_database", "-> text", "", Scalar, get_session_setting<&Session::database>,
     Dependency::Session},
    {"current_schema", "-> text", "", Scalar, get_session_setting<&Session::schema>,
     Dependency::Session},
    {"current_user", "-> text", "", Scalar, get_session_setting<&Session::user>,
     Dependency::Session},
    {"current_role", "-> text", "", Scalar, get_session_setting<&Session::role>,
     Dependency::Session},
    {"current_warehouse", "-> text", "", Scalar, get_session_setting<&Session::warehouse>,
     Dependency::Session},

    {"random", "-> number(19,0)", "hash(uuid())::hugeint - 9223372036854775808", Volatile},
    // Snowflake does not guarantee any sequence for a seed.
    {"random", "integer -> number(19,0)", "hash(uuid(), $1)::hugeint - 9223372036854775808",
     Volatile},
    {"uuid_string", "-> text", "uuid()::varchar", Volatile},
    {"uniform", "exact number, exact number, integer -> number(38,0)", "", Scalar,
     translate_uniform},
    {"uniform", "float, float, integer -> float", "", Scalar, translate_uniform},
    // The Box-Muller transform of two fractions that are derived from the generator expression.
    {"normal", "float, float, integer -> float",
     "$1 + $2 * sqrt(-2 * ln(1 - (md5_number_lower($3::varchar) >> 11) / pow(2, 53))) * "
     "cos(2 * pi() * md5_number_upper($3::varchar) / pow(2, 64))"},
    {"randstr", "integer, integer -> text",
     "array_to_string(list_transform(range($1), lambda _index: "
     "substr('0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ', "
     "(hash($2, _index) % 62)::integer + 1, 1)), '')"},
});

}  // namespace

FunctionRules get_context_rules() { return rules; }

}  // namespace drumlin::translation

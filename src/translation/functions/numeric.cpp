#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Rounds the Number `call[0]` to `call[1]` digits, a scale that need not be a literal.
TypedSql round_by_remainder(const FunctionCall& call, std::string_view adjustment,
                            const Type& result_type) {
  const int scale = call[0].type.scale;
  const Type wide_type = Type::make_number(max_precision, scale);
  const TypedSql value =
      call.expand(fmt::format("cast($1 as decimal(38, {}))", scale), wide_type, {call[0]});
  const TypedSql step = call.expand(
      fmt::format("cast('1e' || (-case when $1 > {0} then {0} else $1 end) as decimal(38, {0}))",
                  scale),
      wide_type, {call[1]});
  return call.expand(
      fmt::format("cast($1 - $1 % $2 + {} as decimal(38, {}))", adjustment, result_type.scale),
      result_type, {value, step});
}

/// Applies `function`, which is `round`, `round_even`, `trunc`, `ceil` or `floor`. `adjustment` is
/// what it adds to the value `$1` after truncating it to a multiple of `$2`.
TypedSql round_to_scale(const FunctionCall& call, std::string_view function,
                        std::string_view adjustment) {
  const Type& type = call[0].type;
  const std::optional<std::int64_t> scale = get_integer_constant(call[1]);
  const bool takes_scale = function != "ceil" && function != "floor";
  const std::string native_call =
      takes_scale ? fmt::format("{}($1, $2::integer)", function) : fmt::format("{}($1)", function);
  if (type.is(TypeKind::Float)) {
    return call.expand(takes_scale || scale == 0
                           ? native_call
                           : fmt::format("{}($1 * pow(10, $2)) / pow(10, $2)", function),
                       type);
  }
  if (!scale) {
    return round_by_remainder(call, adjustment, Type::make_number(max_precision, type.scale));
  }
  if (*scale >= type.scale) {
    return call[0];
  }
  const int result_scale = static_cast<int>(std::max<std::int64_t>(*scale, 0));
  const Type result_type = Type::make_number(
      std::min(max_precision, type.precision - type.scale + result_scale + 1), result_scale);
  if (*scale == 0 || (*scale > 0 && takes_scale)) {
    return call.expand(native_call, result_type);
  }
  return round_by_remainder(call, adjustment, Type::make_number(max_precision, result_scale));
}

TypedSql translate_round(FunctionCall& call) {
  const std::string mode = call.size() > 2 ? to_upper(call[2].constant.value_or("")) : "";
  if (call.size() > 2 && call[0].type.is(TypeKind::Float)) {
    return call.reject("a rounding mode requires a NUMBER, but the argument is a FLOAT");
  }
  if (mode == "HALF_TO_EVEN") {
    return round_to_scale(call, "round_even",
                          "case when abs($1 % $2) * 2 > $2 or (abs($1 % $2) * 2 = $2 and "
                          "abs($1 % ($2 * 2)) > $2) then sign($1) * $2 else 0 end");
  }
  if (call.size() > 2 && mode != "HALF_AWAY_FROM_ZERO") {
    return call.reject("the rounding mode must be 'HALF_AWAY_FROM_ZERO' or 'HALF_TO_EVEN'");
  }
  return round_to_scale(call, "round",
                        "case when abs($1 % $2) * 2 >= $2 then sign($1) * $2 else 0 end");
}

TypedSql translate_trunc(FunctionCall& call) { return round_to_scale(call, "trunc", "0"); }

TypedSql translate_ceil(FunctionCall& call) {
  return round_to_scale(call, "ceil", "case when $1 % $2 > 0 then $2 else 0 end");
}

TypedSql translate_floor(FunctionCall& call) {
  return round_to_scale(call, "floor", "case when $1 % $2 < 0 then -$2 else 0 end");
}

TypedSql translate_mod(FunctionCall& call) { return call.apply_operator("%", call[0], call[1]); }

/// A null dividend gives null even if the divisor is zero.
TypedSql translate_div0(FunctionCall& call) {
  const TypedSql dividend = make_placeholder(call, 0);
  const TypedSql quotient = call.apply_operator("/", dividend, make_placeholder(call, 1));
  return call.expand(
      fmt::format("case when {} then case when $1 is not null then 0 end else {} end",
                  call.name == "div0" ? "$2 = 0" : "coalesce($2, 0) = 0", quotient.sql),
      quotient.type);
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"abs", "numeric -> $1", "abs($1)"},
    {"sign", "exact number -> number(1,0)", "sign($1)::integer"},
    {"sign", "float -> float", "sign($1)::double"},
    {"round", "numeric, integer=0, const text? -> ?", "", Scalar, translate_round},
    {"trunc truncate", "numeric, integer=0 -> ?", "", Scalar, translate_trunc},
    {"ceil", "numeric, integer=0 -> ?", "", Scalar, translate_ceil},
    {"floor", "numeric, integer=0 -> ?", "", Scalar, translate_floor},
    {"mod", "numeric, numeric -> ?", "", Scalar, translate_mod},
    {"div0 div0null", "numeric, numeric -> ?", "", Scalar, translate_div0},
    {"factorial", "integer -> number(37,0)", "factorial($1::integer)"},
    {"width_bucket", "numeric, numeric, numeric, integer -> number(19,0)",
     "case when $1 + $2 + $3 + $4 is null then null "
     "when $2 >= $3 or $4 < 1 then error('WIDTH_BUCKET requires min_value < max_value and "
     "num_buckets > 0') when $1 < $2 then 0 when $1 >= $3 then $4 + 1 "
     "else round((($1 - $2) * $4 - (($1 - $2) * $4) % ($3 - $2)) / ($3 - $2))::bigint + 1 end"},

    {"pow power", "float, float -> float",
     "case when $1 < 0 and $2 <> trunc($2) then "
     "error('POW of the negative base ' || $1 || ' requires an integer exponent') "
     "else pow($1, $2) end"},
    {"sqrt", "float -> float",
     "case when $1 < 0 then error('SQRT of the negative number ' || $1) else sqrt($1) end"},
    {"ln", "float -> float",
     "case when $1 <= 0 then error('LN of the non-positive number ' || $1) else ln($1) end"},
    {"log", "float, float -> float",
     "case when $1 + $2 is not null and ($1 <= 0 or $1 = 1 or $2 <= 0) then "
     "error('LOG is undefined for the base ' || $1 || ' and the number ' || $2) "
     "else log($1, $2) end"},
    {"cbrt", "float -> float", "cbrt($1)"},
    {"exp", "float -> float", "exp($1)"},
    {"square", "float -> float", "pow($1, 2)"},

    {"pi", "-> float", "pi()"},
    {"degrees", "float -> float", "degrees($1)"},
    {"radians", "float -> float", "radians($1)"},
    {"sin", "float -> float", "sin($1)"},
    {"cos", "float -> float", "cos($1)"},
    {"tan", "float -> float", "tan($1)"},
    {"cot", "float -> float", "cot($1)"},
    {"sinh", "float -> float", "sinh($1)"},
    {"cosh", "float -> float", "cosh($1)"},
    {"tanh", "float -> float", "tanh($1)"},
    {"asin", "float -> float",
     "case when abs($1) > 1 then error('ASIN is undefined for ' || $1) else asin($1) end"},
    {"acos", "float -> float",
     "case when abs($1) > 1 then error('ACOS is undefined for ' || $1) else acos($1) end"},
    {"atan", "float -> float", "atan($1)"},
    {"atan2", "float, float -> float", "atan2($1, $2)"},
    {"asinh", "float -> float", "asinh($1)"},
    {"acosh", "float -> float",
     "case when $1 < 1 then error('ACOSH is undefined for ' || $1) else acosh($1) end"},
    {"atanh", "float -> float",
     "case when abs($1) > 1 then error('ATANH is undefined for ' || $1) else atanh($1) end"},
    {"haversine", "float, float, float, float -> float",
     "2 * 6371 * asin(sqrt(pow(sin(radians($3 - $1) / 2), 2) + "
     "cos(radians($1)) * cos(radians($3)) * pow(sin(radians($4 - $2) / 2), 2)))"},

    {"bitand bit_and", "number, number -> number(38,0)", "$1::hugeint & $2::hugeint"},
    {"bitor bit_or", "number, number -> number(38,0)", "$1::hugeint | $2::hugeint"},
    {"bitxor bit_xor", "number, number -> number(38,0)", "xor($1::hugeint, $2::hugeint)"},
    {"bitnot bit_not", "number -> number(38,0)", "-1 - $1::hugeint"},
    {"bitshiftleft bit_shiftleft", "number, integer -> number(38,0)",
     "$1::hugeint * (1::hugeint << $2)"},
    {"bitshiftright bit_shiftright", "number, integer -> number(38,0)",
     "case when $2 < 0 then error('BITSHIFTRIGHT by the negative count ' || $2) "
     "else $1::hugeint >> case when $2 > 127 then 127 else $2 end end"},
    {"getbit", "number, integer -> number(1,0)",
     "case when $2 not between 0 and 127 then error('GETBIT position ' || $2 || "
     "' is not between 0 and 127') else (($1::hugeint >> $2) & 1)::integer end"},
});

}  // namespace

FunctionRules get_numeric_rules() { return rules; }

}  // namespace drumlin::translation

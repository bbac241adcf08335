#include <fmt/format.h>

#include <array>

#include "translation/functions/families.h"
#include "translation/functions/support.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Matches a JSON string, so that a pattern for numbers can skip it.
constexpr std::string_view json_string_pattern = R"("(?:[^"\\]|\\.)*")";

/// Returns a template that rewrites what Snowflake accepts beyond JSON in `$1`: literals in any
/// letter case, single quotes and unquoted keys.
std::string render_strict_json() {
  return fmt::format(
      R"sql(array_to_string(list_transform(regexp_extract_all($1, '(?s){}|)sql"
      R"sql(''(?:[^''\\]|\\.)*''|[A-Za-z_]\w*\s*:|[A-Za-z]+|.'), lambda _token: )sql"
      R"sql(case when _token like '''%''' then '"' || replace(replace(replace()sql"
      R"sql(substr(_token, 2, length(_token) - 2), '\''', ''''), '\"', '"'), '"', '\"') || '"' )sql"
      R"sql(when _token like '_%:' then '"' || rtrim(_token, ': ') || '":' )sql"
      "when lower(_token) in ('true', 'false', 'null') then lower(_token) else _token end), '')",
      json_string_pattern);
}

TypedSql translate_check_json(FunctionCall& call) {
  return call.expand(fmt::format(R"(case when regexp_matches($1, '\S') and not json_valid($1) and )"
                                 "not json_valid({}) then 'invalid JSON' end",
                                 render_strict_json()),
                     TypeKind::Text);
}

TypedSql translate_parse_json(FunctionCall& call) {
  // DuckDB reads a JSON number with a fraction as a double, which has 17 significant digits.
  const std::string has_long_decimal =
      fmt::format(R"(case when regexp_matches($1, '[\d.]{{19}}') then len(list_filter()"
                  R"(regexp_extract_all($1, '{}|\d+\.\d+[eE]?'), lambda _token: )"
                  R"(regexp_full_match(_token, '[\d.]+') and )"
                  "length(trim(replace(_token, '.', ''), '0')) between 18 and 38)) > 0 end",
                  json_string_pattern);
  // Snowflake reads `1.0` as the integer 1.
  const TypedSql normalized =
      call.expand(fmt::format(R"(case when regexp_matches($1, '\.0\b') then )"
                              R"(regexp_replace($1, '({})|(\d)\.0\b', '\1\2', 'g') else $1 end)",
                              json_string_pattern),
                  TypeKind::Text,
                  {{.sql = fmt::format("coalesce(try(json_normalize($1)), try(json_normalize({})))",
                                       render_strict_json()),
                    .type = TypeKind::Text}});
  const std::string document = fmt::format(
      "case when {} then error('a local VARIANT cannot hold a decimal number of more than 17 "
      "significant digits: ' || left($1, 200)) else {}::json end",
      has_long_decimal, normalized.sql);
  if (is_try_form(call)) {
    return call.expand(document, TypeKind::Variant);
  }
  return call.expand(fmt::format(R"(coalesce({}, case when regexp_matches($1, '\S') then )"
                                 "error('invalid JSON: ' || left($1, 200)) end)",
                                 document),
                     TypeKind::Variant);
}

/// Expands the rule's template, in which `$2` is the result of `typeof` for the Variant `$1`.
TypedSql expand_with_type_name(FunctionCall& call) {
  const TypedSql value = make_placeholder(call, 0);
  return substitute_arguments(call, call.expand(call.get_rule().duckdb, call.result_type,
                                                {value, call.call_function("typeof", {value})}));
}

/// Casts a Variant to the result type if its type name is in the SQL list in the rule's template.
TypedSql translate_strict_cast(FunctionCall& call) {
  const TypedSql value = make_placeholder(call, 0);
  const TypedSql matching_value = substitute_arguments(
      call, call.expand(fmt::format("case when $2 in ({}) then $1 end", call.get_rule().duckdb),
                        TypeKind::Variant, {value, call.call_function("typeof", {value})}));
  if (!call.result_type.is(TypeKind::Number)) {
    return call.cast(matching_value, call.result_type);
  }
  call.arguments[0] = matching_value;
  return call.call_function("to_number", call.arguments);
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"parse_json try_parse_json", "text -> variant", "", Scalar, translate_parse_json},
    {"check_json", "text -> text", "", Scalar, translate_check_json},
    {"to_json", "variant -> text", "$1::varchar"},
    {"strip_null_value", "variant -> variant", "case when json_type($1) <> 'NULL' then $1 end"},

    {"typeof", "variant -> text",
     R"(case when regexp_full_match($1, '-?\d+') then 'INTEGER' )"
     R"(when regexp_full_match($1, '-?\d+\.\d+') then 'DECIMAL' )"
     "else replace(json_type($1), 'NULL', 'NULL_VALUE') end"},
    {"is_null_value", "variant -> boolean", "json_type($1) = 'NULL'"},
    {"is_array", "variant -> boolean", "json_type($1) = 'ARRAY'"},
    {"is_object", "variant -> boolean", "json_type($1) = 'OBJECT'"},
    {"is_boolean", "variant -> boolean", "json_type($1) = 'BOOLEAN'"},
    {"is_char is_varchar", "variant -> boolean", "json_type($1) = 'VARCHAR'"},
    {"is_integer", "variant -> boolean", "$2 = 'INTEGER'", Scalar, expand_with_type_name},
    {"is_decimal", "variant -> boolean", "$2 in ('INTEGER', 'DECIMAL')", Scalar,
     expand_with_type_name},
    {"is_double is_real", "variant -> boolean", "json_type($1) in ('BIGINT', 'UBIGINT', 'DOUBLE')"},

    {"as_array", "variant -> array", "'ARRAY'", Scalar, translate_strict_cast},
    {"as_object", "variant -> object", "'OBJECT'", Scalar, translate_strict_cast},
    {"as_boolean", "variant -> boolean", "'BOOLEAN'", Scalar, translate_strict_cast},
    {"as_char as_varchar", "variant -> text", "'VARCHAR'", Scalar, translate_strict_cast},
    {"as_integer", "variant -> number(38,0)", "'INTEGER'", Scalar, translate_strict_cast},
    {"as_decimal as_number", "variant, const integer?, const integer? -> number(38,0)",
     "'INTEGER', 'DECIMAL'", Scalar, translate_strict_cast},
    {"as_double as_real", "variant -> float", "'INTEGER', 'DECIMAL', 'DOUBLE'", Scalar,
     translate_strict_cast},
});

}  // namespace

FunctionRules get_variant_rules() { return rules; }

}  // namespace drumlin::translation

#include <fmt/format.h>

#include <array>
#include <vector>

#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/literals.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

TypedSql translate_concat(FunctionCall& call) {
  return combine_values(fmt::format("({})", join_sql(call.arguments, " || ")), call.result_type,
                        call.arguments);
}

TypedSql translate_concat_ws(FunctionCall& call) {
  if (call.size() == 2) {
    return call.expand("case when $1 is not null then $2 end", call.result_type);
  }
  if (call[0].is_volatile) {
    return call.reject("the separator must not be random; select it as a column first");
  }
  const std::span values = std::span(call.arguments).subspan(1);
  const std::string separator = fmt::format(" || {} || ", call[0].sql);
  return combine_values(fmt::format("({})", join_sql(values, separator)), call.result_type, values);
}

TypedSql translate_substr(FunctionCall& call) {
  const std::string_view start =
      get_integer_constant(call[1]) > 0
          ? "$2"
          : "case when $2 = 0 then 1 when $2 < -length($1) then length($1) + 1 else $2 end";
  if (call.size() == 2) {
    return call.expand(fmt::format("substr($1, {})", start), TypeKind::Text);
  }
  const std::string_view length =
      get_integer_constant(call[2]) >= 0 ? "$3" : "case when $3 < 0 then 0 else $3 end";
  return call.expand(fmt::format("substr($1, {}, {})", start, length), TypeKind::Text);
}

/// Calls the text overload on the hexadecimal digits, of which each byte has two.
TypedSql apply_to_hex_digits(FunctionCall& call) {
  std::vector<TypedSql> arguments;
  for (const TypedSql& argument : call.arguments) {
    const bool is_start = arguments.size() == 1 && call.name.starts_with("substr");
    arguments.push_back(argument.type.is(TypeKind::Binary)
                            ? call.expand("hex($1)", TypeKind::Text, {argument})
                            : call.expand(is_start ? "2 * $1 - ($1 > 0)::integer" : "2 * $1",
                                          argument.type, {argument}));
  }
  return call.expand("unhex($1)", TypeKind::Binary,
                     {call.call_function(call.name, std::move(arguments))});
}

TypedSql translate_split_part(FunctionCall& call) {
  const std::string part =
      fmt::format("split_part($1, $2, {})", get_integer_constant(call[2]).value_or(0) != 0
                                                ? "$3"
                                                : "case when $3 = 0 then 1 else $3 end");
  if (!call[1].constant.value_or("").empty()) {
    return call.expand(part, TypeKind::Text);
  }
  return call.expand(fmt::format("case when $2 <> '' then {} when $2 = '' then case abs($3) <= 1 "
                                 "when true then $1 when false then left($1, 0) end end",
                                 part),
                     TypeKind::Text);
}

TypedSql translate_split(FunctionCall& call) {
  return make_text_array(call.expand(call[1].constant.value_or("").empty()
                                         ? "case when $2 <> '' then string_split($1, $2) "
                                           "when $2 = '' and $1 is not null then [$1] end"
                                         : "string_split($1, $2)",
                                     TypeKind::Array));
}

/// Returns the DuckDB list of the non-empty tokens between the characters of `call[1]`.
TypedSql make_token_list(const FunctionCall& call) {
  return call.expand(
      "list_filter(case when $2 <> '' then "
      "string_split(translate($1, $2, repeat(left($2, 1), length($2))), left($2, 1)) "
      "when $2 = '' and $1 is not null then [$1] end, lambda _token: _token <> '')",
      TypeKind::Array);
}

TypedSql translate_strtok(FunctionCall& call) {
  return call.expand("list_extract($1, case when $2 > 0 then $2 end)", TypeKind::Text,
                     {make_token_list(call), call[2]});
}

TypedSql translate_strtok_to_array(FunctionCall& call) {
  return make_text_array(make_token_list(call));
}

TypedSql translate_initcap(FunctionCall& call) {
  const TypedSql delimiters =
      call.size() > 1 ? call[1] : make_text_literal(" \t\n\r\f\v!?@\"^#$&~_,.:;+-*%/|\\[](){}<>");
  return call.expand(
      "case when $2 is not null then array_to_string(list_transform(string_split($1, ''), "
      "lambda _character, _index: case when _index = 1 or contains($2, substr($1, _index - 1, 1)) "
      "then upper(_character) else lower(_character) end), '') end",
      TypeKind::Text, {call[0], delimiters});
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"concat", "text, text... -> text", "", Scalar, translate_concat},
    {"concat", "exact binary, exact binary... -> binary", "", Scalar, translate_concat},
    {"concat_ws", "text, text, text... -> text", "", Scalar, translate_concat_ws},
    {"concat_ws", "exact binary, exact binary, exact binary... -> binary", "", Scalar,
     translate_concat_ws},

    {"length len char_length character_length", "text -> integer", "length($1)"},
    {"length len octet_length", "exact binary -> integer", "octet_length($1)"},
    {"octet_length", "text -> integer", "strlen($1)"},
    {"bit_length", "text -> number(19,0)", "8 * strlen($1)"},
    {"bit_length", "exact binary -> number(19,0)", "8 * octet_length($1)"},
    {"rtrimmed_length", "text -> integer", "length(rtrim($1, ' '))"},

    {"lower", "text -> text", "lower($1)"},
    {"upper", "text -> text", "upper(replace($1, 'ß', 'ss'))"},
    {"initcap", "text, text? -> text", "", Scalar, translate_initcap},

    {"substr substring", "text, integer, integer? -> text", "", Scalar, translate_substr},
    {"substr substring", "exact binary, integer, integer? -> binary", "", Scalar,
     apply_to_hex_digits},
    {"left", "text, integer -> text", "left($1, case when $2 < 0 then 0 else $2 end)"},
    {"right", "text, integer -> text", "right($1, case when $2 < 0 then 0 else $2 end)"},
    {"left right", "exact binary, integer -> binary", "", Scalar, apply_to_hex_digits},
    // DuckDB's one-argument forms also remove other Unicode spaces.
    {"trim", "text, text=' ' -> text", "trim($1, $2)"},
    {"ltrim", "text, text=' ' -> text", "ltrim($1, $2)"},
    {"rtrim", "text, text=' ' -> text", "rtrim($1, $2)"},
    {"lpad", "text, integer, text=' ' -> text",
     "lpad($1, (case when $3 = '' and $2 > length($1) then length($1) else $2 end)::integer, $3)"},
    {"rpad", "text, integer, text=' ' -> text",
     "rpad($1, (case when $3 = '' and $2 > length($1) then length($1) else $2 end)::integer, $3)"},

    {"lpad rpad", "exact binary, integer, exact binary -> binary", "", Scalar, apply_to_hex_digits},

    {"contains", "text, text -> boolean", "contains($1, $2)"},
    {"startswith", "text, text -> boolean", "starts_with($1, $2)"},
    {"endswith", "text, text -> boolean", "ends_with($1, $2)"},
    {"charindex position", "text, text -> number(9,0)", "instr($2, $1)"},
    {"charindex position", "text, text, integer -> number(9,0)",
     "case when $3 <= 1 then instr($2, $1) when instr(substr($2, $3), $1) = 0 or "
     "($3 > length($2) and $1 is not null) then 0 else instr(substr($2, $3), $1) + $3 - 1 end"},

    {"replace", "text, text, text='' -> text", "replace($1, $2, $3)"},
    {"translate", "text, text, text -> text",
     "case when length($3) > length($2) then error('TRANSLATE: the target alphabet ' || $3 || "
     "' is longer than the source alphabet') else translate($1, $2, $3) end"},
    {"insert", "text, integer, integer, text -> text",
     "case when $2 < 1 or $3 < 0 then error('INSERT requires a position of at least 1 and a "
     "length of at least 0') else left($1, $2 - 1) || $4 || substr($1, $2 + $3) end"},
    {"repeat", "text, integer -> text", "repeat($1, $2)"},
    {"space", "integer -> text", "repeat(' ', $1)"},
    // DuckDB's `reverse` keeps each grapheme cluster in order.
    {"reverse", "text -> text", "array_to_string(list_reverse(string_split($1, '')), '')"},
    {"reverse", "exact binary -> binary",
     "unhex(array_to_string(list_reverse(regexp_extract_all(hex($1), '..')), ''))"},

    {"split", "text, text -> array", "", Scalar, translate_split},
    {"split_part", "text, text, integer -> text", "", Scalar, translate_split_part},
    {"strtok", "text, text=' ', integer=1 -> text", "", Scalar, translate_strtok},
    {"strtok_to_array", "text, text=' ' -> array", "", Scalar, translate_strtok_to_array},

    {"ascii", "text -> number(4,0)", "('0x0' || left(hex(left($1, 1)), 2))::integer"},
    {"unicode", "text -> number(9,0)", "ascii($1)"},
    {"chr char", "integer -> text", "chr($1::integer)"},
    {"editdistance", "text, text -> number(9,0)", "levenshtein($1, $2)"},
    {"editdistance", "text, text, integer -> number(9,0)",
     "case when $1 || $2 || $3 is not null then least(levenshtein($1, $2), greatest($3, 0)) end"},
});

}  // namespace

FunctionRules get_string_rules() { return rules; }

}  // namespace drumlin::translation

#include <fmt/format.h>

#include <array>

#include "translation/functions/families.h"
#include "translation/functions/support.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

TypedSql translate_construct(FunctionCall& call) { return make_list(call.arguments, "json"); }

TypedSql translate_construct_compact(FunctionCall& call) {
  return call.expand("list_filter($1, lambda _element: _element is not null)", TypeKind::Array,
                     {translate_construct(call)});
}

TypedSql translate_except(FunctionCall& call) { return subtract_multiset(call[0], call[1]); }

TypedSql translate_intersection(FunctionCall& call) {
  const TypedSql left = make_placeholder(call, 0);
  return substitute_arguments(
      call, subtract_multiset(left, subtract_multiset(left, make_placeholder(call, 1))));
}

TypedSql translate_sort(FunctionCall& call) {
  const TypedSql has_nulls_first =
      call.size() > 2 ? call[2] : call.expand("not $2", TypeKind::Boolean);
  return call.expand(
      "case when $1 is not null and $2 is not null then list_concat("
      "case $3 when true then $4 else [] end, case when $2 then $1 else list_reverse($1) end, "
      "case $3 when true then [] when false then $4 end) end",
      TypeKind::Array,
      {sort_elements(call[0]),
       call.expand("case when $2 is not null then $1 end", TypeKind::Boolean,
                   {call[1], has_nulls_first}),
       has_nulls_first,
       call.expand("list_filter($1, lambda _element: _element is null)", TypeKind::Array)});
}

/// Expands the rule's template, in which `$1` is the sorted array without its SQL nulls.
TypedSql expand_with_sorted_elements(FunctionCall& call) {
  return call.expand(call.get_rule().duckdb, call.result_type, {sort_elements(call[0])});
}

TypedSql translate_to_string(FunctionCall& call) {
  const TypedSql text = call.cast({.sql = "_element", .type = TypeKind::Variant}, TypeKind::Text);
  const TypedSql texts =
      call.expand(fmt::format("list_transform($1, lambda _element: coalesce({}, ''))", text.sql),
                  TypeKind::Array);
  // DuckDB's separator must be a constant.
  return call.expand(call[1].constant
                         ? "array_to_string($1, $2)"
                         : "substr(array_to_string(list_transform($1, lambda _text: $2 || _text), "
                           "''), length($2) + 1)",
                     TypeKind::Text, {texts, call[1]});
}

/// If all arrays are empty, the result has one empty object.
TypedSql translate_zip(FunctionCall& call) {
  const TypedSql arrays = make_list(call.arguments, "json[]");
  const TypedSql length = call.expand("list_max(list_transform($1, lambda _array: len(_array)))",
                                      Type::make_number(9), {arrays});
  return call.expand(
      "case when list_count($1) < len($1) then null when $2 = 0 then ['{}'::json] "
      "else list_transform(range(1, $2 + 1), lambda _index: "
      "to_json(map_from_entries(list_sort(list_transform($1, lambda _array, _number: "
      "row('$' || _number, _array[_index])))))) end",
      TypeKind::Array, {arrays, length});
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"array_construct", "variant... -> array", "", Scalar, translate_construct},
    {"array_construct_compact", "variant... -> array", "", Scalar, translate_construct_compact},
    {"array_generate_range", "integer, integer, integer=1 -> array",
     "list_transform(range($1, $2, case when $3 = 0 then "
     "error('the step of ARRAY_GENERATE_RANGE must not be 0') else $3 end), "
     "lambda _number: to_json(_number))"},
    {"array_repeat", "variant, integer -> array", "list_transform(range($2), lambda _index: $1)"},

    {"array_size", "array -> number(9,0)", "len($1)"},
    {"array_size", "exact variant -> number(9,0)",
     "case when json_type($1) = 'ARRAY' then json_array_length($1)::bigint end"},
    {"array_contains", "variant, array -> boolean",
     "case when list_position($2, $1) is not null then true "
     "when $1 is not null and $2 is not null then false end"},
    {"array_position", "variant, array -> number(9,0)", "list_position($2, $1) - 1"},
    {"arrays_overlap", "array, array -> boolean",
     "case when $2 is not null then "
     "len(list_filter($1, lambda _element: list_position($2, _element) is not null)) > 0 end"},
    {"array_min", "array -> variant", "list_extract($1, 1)", Scalar, expand_with_sorted_elements},
    {"array_max", "array -> variant", "list_extract($1, -1)", Scalar, expand_with_sorted_elements},
    {"array_to_string", "array, text -> text", "", Scalar, translate_to_string},

    {"array_append", "array, variant -> array",
     "case when $1 is not null then list_concat($1, [$2]) end"},
    {"array_prepend", "array, variant -> array",
     "case when $1 is not null then list_concat([$2], $1) end"},
    {"array_cat", "array, array -> array",
     "case when $1 is not null and $2 is not null then list_concat($1, $2) end"},
    {"array_insert", "array, integer, variant -> array",
     "case when $2 > len($1) then list_concat(list_resize($1, $2), [$3]) "
     "when $2 < -len($1) then list_concat(list_resize([$3], 1 - $2 - len($1)), $1) "
     "when $1 is not null and $2 is not null then list_concat("
     "list_slice($1, 1, case when $2 < 0 then $2 + len($1) else $2 end), [$3], "
     "list_slice($1, case when $2 < 0 then $2 + len($1) else $2 end + 1, len($1))) end"},
    {"array_slice", "array, integer, integer -> array",
     "list_slice($1, case when $2 < 0 then greatest($2 + len($1), 0) else $2 end + 1, "
     "case when $3 < 0 then greatest($3 + len($1), 0) else $3 end)"},
    {"array_remove", "array, variant -> array",
     "case when $2 is not null then "
     "list_filter($1, lambda _element: _element is distinct from $2) end"},
    {"array_remove_at", "array, integer -> array",
     "case when $2 is not null then "
     "list_filter($1, lambda _element, _index: _index - 1 not in ($2, $2 + case when $2 < 0 then "
     "len($1) else 0 end)) end"},
    {"array_compact", "array -> array",
     "list_filter($1, lambda _element: json_type(_element) <> 'NULL')"},
    {"array_distinct", "array -> array",
     "list_filter($1, lambda _element, _index: list_position($1, _element) = _index)"},
    {"array_reverse", "array -> array", "list_reverse($1)"},
    {"array_sort", "array, boolean=true, boolean? -> array", "", Scalar, translate_sort},
    {"array_except", "array, array -> array", "", Scalar, translate_except},
    {"array_intersection", "array, array -> array", "", Scalar, translate_intersection},
    {"array_flatten", "array -> array",
     "case when list_count($1) = len($1) then flatten(list_transform($1, lambda _element: "
     "case when json_type(_element) = 'ARRAY' then json_extract(_element, '$[*]') "
     "else error('ARRAY_FLATTEN: the element ' || _element || ' is not an array') end)) end"},
    {"arrays_zip", "array, array... -> array", "", Scalar, translate_zip},
});

}  // namespace

FunctionRules get_array_rules() { return rules; }

}  // namespace drumlin::translation

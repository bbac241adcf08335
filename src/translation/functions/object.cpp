#include <fmt/format.h>

#include <array>
#include <vector>

#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/operators.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Returns the DuckDB list of the rows of a key and a value of the Object `object`.
TypedSql get_entries(const FunctionCall& call, const TypedSql& object) {
  // Without the casts, DuckDB folds the lists of a null literal to an untyped null.
  return call.expand(
      "case when $1 is not null then list_zip(json_keys($1)::varchar[], "
      "json_extract($1, '$.*')::json[]) end",
      TypeKind::Array, {object});
}

TypedSql translate_construct(FunctionCall& call) {
  if (call.size() % 2 != 0) {
    return call.reject(
        fmt::format("expected pairs of a key and a value, but found {} arguments", call.size()));
  }
  const std::string_view entry =
      call.name.ends_with("_keep_null") ? "row($1, coalesce($2, 'null'::json))" : "row($1, $2)";
  std::vector<TypedSql> entries;
  for (std::size_t index = 0; index < call.size(); index += 2) {
    const TypedSql key = call.cast(call[index], TypeKind::Text);
    entries.push_back(
        call.expand(entry, TypeKind::Text, {key, call.cast(call[index + 1], TypeKind::Variant)}));
  }
  if (entries.empty()) {
    return call.expand("'{}'::json", TypeKind::Object);
  }
  return make_object(call.expand("[$*]", TypeKind::Array, entries));
}

TypedSql translate_insert(FunctionCall& call) {
  return make_object(
      call.expand("case when $1 is not null then list_concat(list_filter($1, lambda _entry: "
                  "not coalesce($4 and _entry[1] = $2, false)), [row($2, $3)]) end",
                  TypeKind::Array, {get_entries(call, call[0]), call[1], call[2], call[3]}));
}

/// Keeps the entries whose keys are among the other arguments for `object_pick`, or else the rest.
TypedSql filter_entries(FunctionCall& call) {
  const TypedSql keys =
      call[1].type.is(TypeKind::Array)
          ? call.expand("list_transform($2, lambda _key: json_extract_string(_key, '$'))",
                        TypeKind::Array)
          : make_list(std::span(call.arguments).subspan(1), "varchar");
  return make_object(
      call.expand(fmt::format("list_filter($1, lambda _entry: {}list_contains($2, _entry[1]))",
                              call.name == "object_pick" ? "" : "not "),
                  TypeKind::Array, {get_entries(call, call[0]), keys}));
}

TypedSql translate_map_cat(FunctionCall& call) {
  return make_object(call.expand(
      "case when $1 is not null and $2 is not null then list_concat($2, list_filter($1, lambda "
      "_entry: not list_contains(list_transform($2, lambda _other: _other[1]), _entry[1]))) end",
      TypeKind::Array, {get_entries(call, call[0]), get_entries(call, call[1])}));
}

TypedSql translate_keys(FunctionCall& call) {
  return make_text_array(call.expand("json_keys($1)", TypeKind::Array));
}

TypedSql translate_arrays_to_object(FunctionCall& call) {
  return make_object(call.expand(
      "case when len($1) <> len($2) then error('ARRAYS_TO_OBJECT: the arrays have the lengths ' || "
      "len($1) || ' and ' || len($2)) when $2 is not null then "
      "list_transform($1, lambda _key, _index: row(case when json_type(_key) not in "
      "('VARCHAR', 'NULL') then error('ARRAYS_TO_OBJECT: the key ' || _key || ' is not a string') "
      "else json_extract_string(_key, '$') end, coalesce($2[_index], 'null'::json))) end",
      TypeKind::Array));
}

TypedSql translate_get(FunctionCall& call) { return call.apply_operator("[]", call[0], call[1]); }

TypedSql translate_get_ignore_case(FunctionCall& call) {
  return call.expand(
      "json_extract($1, '$.*')[coalesce(list_position(json_keys($1), $2), "
      "list_position(list_transform(json_keys($1), lambda _key: lower(_key)), lower($2)))]",
      TypeKind::Variant);
}

TypedSql extract_path(const FunctionCall& call, TypedSql value) {
  const auto keys = parse_element_path(call[1].constant.value_or(""));
  if (!keys || keys->empty()) {
    return call.reject(fmt::format("the path {} is malformed", call[1].sql));
  }
  for (const TypedSql& key : *keys) {
    value = call.apply_operator("[]", value, key);
  }
  return value;
}

TypedSql translate_get_path(FunctionCall& call) { return extract_path(call, call[0]); }

TypedSql translate_extract_path_text(FunctionCall& call) {
  const TypedSql document =
      call[0].type.is_semi_structured() ? call[0] : call.call_function("parse_json", {call[0]});
  return call.cast(extract_path(call, document), TypeKind::Text);
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"object_construct object_construct_keep_null", "any... -> object", "", Scalar,
     translate_construct},
    {"object_insert", "object, text, variant, boolean=false -> object", "", Scalar,
     translate_insert},
    {"object_delete object_pick", "object, text, text... -> object", "", Scalar, filter_entries},
    {"object_delete object_pick", "object, exact array -> object", "", Scalar, filter_entries},
    {"object_keys map_keys", "object -> array", "", Scalar, translate_keys},
    {"map_cat", "object, object -> object", "", Scalar, translate_map_cat},
    {"map_size", "object -> number(9,0)", "len(json_keys($1))"},
    {"map_contains_key", "text, object -> boolean", "list_contains(json_keys($2), $1)"},
    {"arrays_to_object", "array, array -> object", "", Scalar, translate_arrays_to_object},
    {"get", "any, any -> variant", "", Scalar, translate_get},
    {"get_ignore_case", "variant, text -> variant", "", Scalar, translate_get_ignore_case},
    {"get_path", "any, const text -> variant", "", Scalar, translate_get_path},
    {"json_extract_path_text", "any, const text -> text", "", Scalar, translate_extract_path_text},
});

}  // namespace

FunctionRules get_object_rules() { return rules; }

}  // namespace drumlin::translation

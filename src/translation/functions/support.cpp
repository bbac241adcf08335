#include "translation/functions/support.h"

#include <fmt/format.h>

#include "translation/operators.h"
#include "translation/templates.h"

namespace drumlin::translation {

bool is_try_form(const FunctionCall& call) { return call.name.starts_with("try_"); }

TypedSql make_placeholder(const FunctionCall& call, std::size_t index) {
  if (call[index].type.is(TypeKind::Null)) {
    return make_null_literal();
  }
  if (call[index].constant) {
    return call[index];
  }
  return {.sql = fmt::format("${}", index + 1), .type = call[index].type};
}

TypedSql substitute_arguments(const FunctionCall& call, const TypedSql& body) {
  return call.expand(body.sql, body.type);
}

TypedSql make_list(std::span<const TypedSql> values, std::string_view element_type) {
  return expand_template(fmt::format("cast([$*] as {}[])", element_type), TypeKind::Array, values);
}

TypedSql complete_conversion(const FunctionCall& call, const TypedSql& converted,
                             std::string_view target) {
  if (is_try_form(call)) {
    return substitute_arguments(call, converted);
  }
  return call.expand(
      fmt::format("coalesce({}, case when $1 is not null then error({} || $1 || '''') end)",
                  converted.sql, quote_text(fmt::format("cannot convert to {}: '", target))),
      converted.type);
}

TypedSql sort_elements(const TypedSql& list, const Type& element_type) {
  const TypedSql key = make_sort_key({.sql = "_value", .type = element_type});
  return expand_template(
      fmt::format(
          "list_transform(list_sort(list_transform(list_filter($1, lambda _value: _value is "
          "not null), lambda _value: row({}, _value))), lambda _pair: _pair[2])",
          key.sql),
      TypeKind::Array, {list});
}

TypedSql make_text_array(const TypedSql& strings) {
  return expand_template("list_transform($1, lambda _text: to_json(_text))", TypeKind::Array,
                         {strings});
}

TypedSql make_object(const TypedSql& entries) {
  return expand_template(
      "to_json(map_from_entries(list_sort(list_filter($1, "
      "lambda _entry: _entry[1] is not null and _entry[2] is not null))))",
      TypeKind::Object, {entries});
}

TypedSql subtract_multiset(const TypedSql& left, const TypedSql& right) {
  return expand_template(
      "case when $2 is not null then list_filter($1, lambda _element, _index: "
      "len(list_filter(list_slice($1, 1, _index), lambda _other: _other is not distinct from "
      "_element)) > len(list_filter($2, lambda _other: _other is not distinct from _element))) end",
      TypeKind::Array, {left, right});
}

void check_clauses(const FunctionCall& call, std::string_view allowed_clauses) {
  if (call.clauses.is_distinct && !allowed_clauses.contains("{distinct}")) {
    call.reject("DISTINCT is not supported");
  }
  if (!call.clauses.within_group.empty() && !allowed_clauses.contains("{order}")) {
    call.reject("WITHIN GROUP is not supported");
  }
  if (call.clauses.ignores_nulls && !allowed_clauses.contains("{nulls}")) {
    call.reject("IGNORE NULLS is not supported");
  }
}

TypedSql divide_or_null(const FunctionCall& call, const TypedSql& dividend,
                        const TypedSql& divisor) {
  return call.apply_operator(
      "/", dividend, expand_template("case when $1 <> 0 then $1 end", divisor.type, {divisor}));
}

}  // namespace drumlin::translation

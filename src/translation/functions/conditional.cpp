#include <fmt/format.h>

#include <array>
#include <vector>

#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

TypedSql translate_nullif(FunctionCall& call) {
  const TypedSql value = make_placeholder(call, 0);
  const TypedSql is_equal = call.apply_operator("=", value, make_placeholder(call, 1));
  return call.expand(fmt::format("case when {} then null else {} end", is_equal.sql, value.sql),
                     value.type);
}

TypedSql translate_equal_null(FunctionCall& call) {
  return call.apply_operator("is not distinct from", call[0], call[1]);
}

TypedSql translate_decode(FunctionCall& call) {
  if (call[0].is_volatile) {
    return call.reject("the first argument must not be random; select it as a column first");
  }
  std::vector<TypedSql> results;
  for (std::size_t index = 2; index < call.size(); index += 2) {
    results.push_back(call[index]);
  }
  const std::size_t search_count = results.size();
  results.push_back(call.size() % 2 == 0 ? call.arguments.back() : make_null_literal());
  const Type type = call.unify(results);

  std::string branches;
  for (std::size_t index = 0; index < search_count; ++index) {
    const TypedSql is_match =
        call.apply_operator("is not distinct from", call[0], call[(2 * index) + 1]);
    branches += fmt::format("when {} then {} ", is_match.sql, results[index].sql);
  }
  return combine_values(fmt::format("(case {}else {} end)", branches, results.back().sql), type,
                        call.arguments);
}

TypedSql translate_extremum(FunctionCall& call) {
  const std::string comparison =
      call.apply_operator(call.name.starts_with("greatest") ? ">=" : "<=",
                          {.sql = "$1", .type = call.result_type},
                          {.sql = "$2", .type = call.result_type})
          .sql;
  const std::string pair_template =
      call.name.ends_with("_ignore_nulls")
          ? fmt::format("case when $2 is null or {} then $1 else $2 end", comparison)
          : fmt::format("case {} when true then $1 when false then $2 end", comparison);
  TypedSql result = call[0];
  for (std::size_t index = 1; index < call.size(); ++index) {
    result = call.expand(pair_template, call.result_type, {result, call[index]});
  }
  return result;
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"coalesce", "T, T, T... -> T", "coalesce($*)"},
    {"ifnull nvl", "T, T -> T", "coalesce($1, $2)"},
    {"nvl2", "any, T, T -> T", "case when $1 is not null then $2 else $3 end"},
    {"iff", "boolean, T, T -> T", "case when $1 then $2 else $3 end"},
    {"nullif", "any, any -> $1", "", Scalar, translate_nullif},
    {"equal_null", "any, any -> boolean", "", Scalar, translate_equal_null},
    {"decode", "any, any, any, any... -> ?", "", Scalar, translate_decode},
    {"greatest least greatest_ignore_nulls least_ignore_nulls", "T, T... -> T", "", Scalar,
     translate_extremum},
    {"zeroifnull", "numeric -> $1", "coalesce($1, 0)"},
    {"nullifzero", "numeric -> $1", "case when $1 <> 0 then $1 end"},
    {"regr_valx", "float, float -> float", "case when $1 is not null then $2 end"},
    {"regr_valy", "float, float -> float", "case when $2 is not null then $1 end"},
    // A number is rounded before it is compared with zero.
    {"booland", "integer, integer -> boolean", "$1 <> 0 and $2 <> 0"},
    {"booland", "boolean, boolean -> boolean", "$1 and $2"},
    {"boolor", "integer, integer -> boolean", "$1 <> 0 or $2 <> 0"},
    {"boolor", "boolean, boolean -> boolean", "$1 or $2"},
    {"boolxor", "integer, integer -> boolean", "($1 <> 0) <> ($2 <> 0)"},
    {"boolxor", "boolean, boolean -> boolean", "$1 <> $2"},
    {"boolnot", "integer -> boolean", "$1 = 0"},
    {"boolnot", "boolean -> boolean", "not $1"},
});

}  // namespace

FunctionRules get_conditional_rules() { return rules; }

}  // namespace drumlin::translation

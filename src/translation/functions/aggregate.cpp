#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

constexpr int count_precision = 18;

/// Returns a value that is null for a JSON null, and equal for values that Snowflake counts once.
TypedSql make_counted_value(const FunctionCall& call, const TypedSql& value) {
  return value.type.is(TypeKind::Variant) ? call.call_function("strip_null_value", {value})
                                          : make_equality_key(value);
}

/// Returns the arguments as one value, which is null if any of them is null.
TypedSql combine_counted_values(const FunctionCall& call) {
  std::vector<TypedSql> values;
  values.reserve(call.size());
  for (const TypedSql& argument : call.arguments) {
    values.push_back(make_counted_value(call, argument));
  }
  if (values.size() == 1) {
    return values.front();
  }
  return combine_values(fmt::format("(case when {} is not null then row({}) end)",
                                    join_sql(values, " is not null and "), join_sql(values, ", ")),
                        TypeKind::Text, values);
}

/// Expands the rule's template, in which `$1` is the combination of the counted arguments.
TypedSql translate_count(FunctionCall& call) {
  check_clauses(call, "{distinct}");
  return call.expand(call.get_rule().duckdb, call.result_type, {combine_counted_values(call)});
}

TypedSql compute_sum(const FunctionCall& call, const TypedSql& value) {
  constexpr int added_digit_count = 12;
  return call.expand(
      "sum({distinct}$1){over}",
      value.type.is(TypeKind::Float)
          ? value.type
          : Type::make_number(std::min(max_precision, value.type.precision + added_digit_count),
                              value.type.scale),
      {value});
}

TypedSql compute_count(const FunctionCall& call) {
  return call.expand("count({distinct}$1){over}", Type::make_number(count_precision));
}

TypedSql translate_sum(FunctionCall& call) {
  check_clauses(call, "{distinct}");
  return compute_sum(call, call[0]);
}

TypedSql translate_avg(FunctionCall& call) {
  check_clauses(call, "{distinct}");
  if (call[0].type.is(TypeKind::Float)) {
    return call.expand("avg({distinct}$1){over}", TypeKind::Float);
  }
  const TypedSql sum = compute_sum(call, call[0]);
  if (call.clauses.over.empty()) {
    return divide_or_null(call, sum, compute_count(call));
  }
  // A window's average has only three more digits, and is truncated. Subtracting the remainder
  // makes the division exact.
  const int scale = std::min(sum.type.scale + 3, max_precision - 1);
  return expand_template(
      fmt::format(
          "decimal_division($1 - $1 % ($2 * cast('1e-{0}' as decimal({1}, {0})))::decimal(38, "
          "{0}), nullif($2, 0), {0})::decimal(38, {0})",
          scale, scale + 1),
      Type::make_number(std::min(max_precision, call[0].type.precision + 3), scale),
      {expand_template(fmt::format("$1::decimal(38, {})", scale), sum.type, {sum}),
       compute_count(call)});
}

/// The variance of a Number is an exact quotient: (n Σx² - (Σx)²) / (n (n - 1)), or by n².
TypedSql translate_variance(FunctionCall& call) {
  const bool is_population = call.name.ends_with("_pop");
  const bool is_float = call[0].type.is(TypeKind::Float);
  check_clauses(call, is_float ? "{distinct}" : "");
  if (is_float) {
    return call.expand(
        is_population ? "var_pop({distinct}$1){over}" : "var_samp({distinct}$1){over}",
        TypeKind::Float);
  }
  const auto multiply = [&](const TypedSql& left, const TypedSql& right) {
    return call.apply_operator("*", left, right);
  };
  const TypedSql count = compute_count(call);
  const TypedSql sum = compute_sum(call, call[0]);
  const TypedSql scaled_squares = multiply(count, compute_sum(call, multiply(call[0], call[0])));
  const TypedSql degrees_of_freedom =
      is_population ? count : call.apply_operator("-", count, make_integer_literal(1));
  return divide_or_null(call, call.apply_operator("-", scaled_squares, multiply(sum, sum)),
                        multiply(count, degrees_of_freedom));
}

TypedSql translate_extremum(FunctionCall& call) {
  check_clauses(call, "{distinct}");
  const TypedSql key = make_sort_key(call[0]);
  if (key.sql == call[0].sql) {
    return call.expand(call.name + "($1){over}", call.result_type);
  }
  return call.expand(fmt::format("arg_{}($1, $2){{over}}", call.name), call.result_type,
                     {call[0], key});
}

/// Converts the DuckDB list `list`, whose elements have the type `from`, to a list of `to`.
TypedSql cast_elements(const FunctionCall& call, const TypedSql& list, const Type& from,
                       const Type& to) {
  const TypedSql element = call.cast({.sql = "_value", .type = from}, to);
  return expand_template(fmt::format("list_transform($1, lambda _value: {})", element.sql),
                         TypeKind::Array, {list});
}

TypedSql translate_extremum_by(FunctionCall& call) {
  check_clauses(call, "");
  const bool is_minimum = call.name == "min_by";
  const std::array values = {call[0], make_sort_key(call[1])};
  if (call.size() == 2) {
    return call.expand(is_minimum ? "arg_min_null($1, $2){over}" : "arg_max_null($1, $2){over}",
                       call.result_type, values);
  }
  constexpr std::int64_t max_value_count = 1000;
  const std::int64_t value_count = get_integer_constant(call[2]).value_or(0);
  if (value_count < 1 || value_count > max_value_count) {
    return call.reject("the maximum number of values must be from 1 to 1000");
  }
  const TypedSql list = call.expand(
      fmt::format(
          "list_slice(list($1 order by $2 {}) filter (where $2 is not null){{over}}, 1, {})",
          is_minimum ? "asc" : "desc", value_count),
      TypeKind::Array, values);
  return cast_elements(call, list, call[0].type, TypeKind::Variant);
}

/// Returns the DuckDB list of the non-null values of the first argument as `element_type`. It is
/// empty if there are none.
TypedSql collect_values(const FunctionCall& call, const Type& element_type) {
  const TranslatedClauses& clauses = call.clauses;
  const bool sorts_distinct_values = clauses.is_distinct && !clauses.within_group.empty();
  if (sorts_distinct_values &&
      (clauses.within_group.size() > 1 || clauses.within_group[0].value.sql != call[0].sql)) {
    return call.reject("with DISTINCT, WITHIN GROUP must order by the aggregated expression");
  }
  // With DISTINCT, DuckDB accepts only the argument itself as a sort key.
  TypedSql list = call.expand(
      sorts_distinct_values
          ? "coalesce(list(distinct $1) filter (where $1 is not null){over}, [])"
          : "coalesce(list({distinct}$1{order}) filter (where $1 is not null){over}, [])",
      TypeKind::Array);
  if (sorts_distinct_values) {
    list = expand_template(clauses.within_group[0].is_descending ? "list_reverse($1)" : "$1",
                           TypeKind::Array, {sort_elements(list, call[0].type)});
  }
  return cast_elements(call, list, call[0].type, element_type);
}

TypedSql translate_listagg(FunctionCall& call) {
  check_clauses(call, "{distinct}{order}");
  if (call.clauses.is_distinct && !call.clauses.within_group.empty()) {
    return expand_template("array_to_string($1, $2)", TypeKind::Text,
                           {collect_values(call, TypeKind::Text), call[1]});
  }
  return call.expand("coalesce(string_agg({distinct}$1, $2{order}){over}, '')", TypeKind::Text,
                     {call.cast(call[0], TypeKind::Text), call[1]});
}

TypedSql translate_array_agg(FunctionCall& call) {
  check_clauses(call, "{distinct}{order}");
  return collect_values(call, TypeKind::Variant);
}

TypedSql translate_array_unique_agg(FunctionCall& call) {
  check_clauses(call, "");
  call.clauses.is_distinct = true;
  return collect_values(call, TypeKind::Variant);
}

TypedSql translate_array_union_agg(FunctionCall& call) {
  check_clauses(call, "");
  const TypedSql missing_elements = subtract_multiset({.sql = "_array", .type = TypeKind::Array},
                                                      {.sql = "_union", .type = TypeKind::Array});
  return call.expand(
      fmt::format(
          "list_filter(list_reduce(coalesce(list($1) filter (where $1 is not null){{over}}, "
          "[[]]), lambda _union, _array: list_concat(_union, {})), "
          "lambda _value: _value is not null)",
          missing_elements.sql),
      TypeKind::Array);
}

TypedSql translate_object_agg(FunctionCall& call) {
  check_clauses(call, "{distinct}");
  return make_object(
      call.expand("coalesce(list({distinct}row($1, $2)){over}, [])", TypeKind::Array));
}

/// Interpolates between the values next to `fraction`. A Number gets three more digits.
TypedSql interpolate_percentile(const FunctionCall& call, const TypedSql& value,
                                const TypedSql& fraction) {
  if (value.type.is(TypeKind::Float)) {
    return call.expand("quantile_cont($1, $2){over}", value.type, {value, fraction});
  }
  // DuckDB truncates the interpolation, so it is computed with further digits if they fit.
  const int scale = std::min(value.type.scale + 3, max_precision - 1);
  return call.expand(fmt::format("round(quantile_cont($1::decimal(38, {}), $2){{over}}, {})",
                                 std::min(scale + 3, max_precision - 1), scale),
                     Type::make_number(std::min(max_precision, value.type.precision + 3), scale),
                     {value, fraction});
}

TypedSql translate_median(FunctionCall& call) {
  check_clauses(call, "");
  return interpolate_percentile(call, call[0], {.sql = "0.5", .type = Type::make_number(2, 1)});
}

void check_percentile(const FunctionCall& call, const TypedSql& percentile) {
  const double fraction = std::strtod(percentile.constant.value_or("-1").c_str(), nullptr);
  if (fraction < 0 || fraction > 1) {
    call.reject("the percentile must be from 0 to 1");
  }
}

TypedSql translate_approx_percentile(FunctionCall& call) {
  check_clauses(call, "");
  check_percentile(call, call[1]);
  return interpolate_percentile(call, call[0], call[1]);
}

TypedSql translate_percentile(FunctionCall& call) {
  check_clauses(call, "{order}");
  if (call.clauses.within_group.size() != 1) {
    return call.reject("WITHIN GROUP must have exactly one sort key");
  }
  check_percentile(call, call[0]);
  const TranslatedClauses::SortKey& key = call.clauses.within_group.front();
  if (!key.value.type.is_numeric() && !key.value.type.is(TypeKind::Variant) &&
      !key.value.type.is(TypeKind::Text)) {
    return call.reject(fmt::format("the sort key must be numeric, but is a {}",
                                   render_snowflake_type(key.value.type)));
  }
  // A descending order of the values is the ascending order of their negations.
  const auto apply_direction = [&](const TypedSql& value) {
    return key.is_descending ? call.expand("0 - $1", value.type, {value}) : value;
  };
  const TypedSql value = apply_direction(
      key.value.type.is_numeric() ? key.value : call.cast(key.value, TypeKind::Float));
  return apply_direction(
      call.name == "percentile_cont"
          ? interpolate_percentile(call, value, call[0])
          : call.expand("quantile_disc($1, $2){over}", value.type, {value, call[0]}));
}

using enum Dependency;

constexpr auto rules = std::to_array<FunctionRule>({
    {"count", "-> integer", "count(*){over}", Aggregate},
    {"count", "any, any... -> integer", "count({distinct}$1){over}", Aggregate, translate_count},
    {"approx_count_distinct approximate_count_distinct hll", "any, any... -> integer",
     "count(distinct $1){over}", Aggregate, translate_count},
    // The result is null only if there are no rows.
    {"count_if", "boolean -> number(13,0)", "sum(case when $1 then 1 else 0 end){over}::bigint",
     Aggregate},
    {"sum", "numeric -> ?", "", Aggregate, translate_sum, Rounding},
    {"avg", "numeric -> ?", "", Aggregate, translate_avg, Rounding},
    {"min max", "any -> $1", "", Aggregate, translate_extremum},
    {"min_by max_by", "any, any -> $1", "", Aggregate, translate_extremum_by, Ties},
    {"min_by max_by", "any, any, const integer -> array", "", Aggregate, translate_extremum_by,
     Ties},
    {"any_value", "any -> $1", "any_value({distinct}$1){over}", Aggregate, nullptr, RowOrder},
    {"mode", "any -> $1", "mode($1){over}", Aggregate, nullptr, Ties},

    {"listagg", "any, const text='' -> text", "", Aggregate, translate_listagg, RowOrder},
    {"array_agg arrayagg", "any -> array", "", Aggregate, translate_array_agg, RowOrder},
    {"array_unique_agg", "any -> array", "", Aggregate, translate_array_unique_agg, RowOrder},
    {"array_union_agg", "array -> array", "", Aggregate, translate_array_union_agg, RowOrder},
    {"object_agg objectagg", "text, variant -> object", "", Aggregate, translate_object_agg},

    {"booland_agg", "boolean -> boolean", "bool_and($1){over}", Aggregate},
    {"boolor_agg", "boolean -> boolean", "bool_or($1){over}", Aggregate},
    {"boolxor_agg", "boolean -> boolean", "sum($1::integer){over} = 1", Aggregate},
    {"bitand_agg bitandagg bit_and_agg bit_andagg", "number -> number(38,0)",
     "bit_and($1::hugeint){over}", Aggregate},
    {"bitor_agg bitoragg bit_or_agg bit_oragg", "number -> number(38,0)",
     "bit_or($1::hugeint){over}", Aggregate},
    {"bitxor_agg bitxoragg bit_xor_agg bit_xoragg", "number -> number(38,0)",
     "bit_xor({distinct}$1::hugeint){over}", Aggregate},

    {"median", "numeric -> ?", "", Aggregate, translate_median},
    {"percentile_cont percentile_disc", "const numeric -> ?", "", Aggregate, translate_percentile},
    {"approx_percentile", "float, const numeric -> float", "", Aggregate,
     translate_approx_percentile, RowOrder},
    {"variance var_samp variance_samp var_pop variance_pop", "numeric -> ?", "", Aggregate,
     translate_variance, Rounding},
    {"stddev stddev_samp", "float -> float", "stddev_samp({distinct}$1){over}", Aggregate, nullptr,
     Rounding},
    {"stddev_pop", "float -> float", "stddev_pop({distinct}$1){over}", Aggregate, nullptr,
     Rounding},
    {"skew", "float -> float", "skewness($1){over}", Aggregate, nullptr, Rounding},
    {"kurtosis", "exact float -> $1", "kurtosis($1){over}", Aggregate, nullptr, Rounding},
    {"covar_pop", "float, float -> float", "covar_pop($1, $2){over}", Aggregate, nullptr, Rounding},
    {"covar_samp", "float, float -> float", "covar_samp($1, $2){over}", Aggregate, nullptr,
     Rounding},
    // DuckDB returns NaN if a variance is 0.
    {"corr", "float, float -> float", "nullif(corr($1, $2){over}, 'nan'::double)", Aggregate,
     nullptr, Rounding},
    {"regr_slope", "float, float -> float", "nullif(regr_slope($1, $2){over}, 'nan'::double)",
     Aggregate, nullptr, Rounding},
    {"regr_intercept", "float, float -> float",
     "nullif(regr_intercept($1, $2){over}, 'nan'::double)", Aggregate, nullptr, Rounding},
    {"regr_r2", "float, float -> float", "regr_r2($1, $2){over}", Aggregate, nullptr, Rounding},
    {"regr_count", "float, float -> integer", "regr_count($1, $2){over}::bigint", Aggregate},
    {"regr_avgx", "float, float -> float", "regr_avgx($1, $2){over}", Aggregate, nullptr, Rounding},
    {"regr_avgy", "float, float -> float", "regr_avgy($1, $2){over}", Aggregate, nullptr, Rounding},
    {"regr_sxx", "float, float -> float", "regr_sxx($1, $2){over}", Aggregate, nullptr, Rounding},
    {"regr_sxy", "float, float -> float", "regr_sxy($1, $2){over}", Aggregate, nullptr, Rounding},
    {"regr_syy", "float, float -> float", "regr_syy($1, $2){over}", Aggregate, nullptr, Rounding},
});

}  // namespace

FunctionRules get_aggregate_rules() { return rules; }

}  // namespace drumlin::translation

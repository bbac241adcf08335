#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"
#include "translation/queries/user_functions.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

constexpr int bigint_digits = 18;

/// Translates the arguments of `call`, and expands each star to the columns that it selects.
std::vector<TypedSql> translate_arguments(Scope& scope, const Expression& call,
                                          std::string_view function_name) {
  std::vector<TypedSql> arguments;
  for (const Expression* operand : call.operands) {
    if (operand->kind != Kind::Star) {
      arguments.push_back(translate_expression(scope, *operand));
      continue;
    }
    if (function_name == "count" && !call.call->is_distinct &&
        scope.context.tree->get_text(operand->span) == "*") {
      continue;
    }
    StarExpansion expansion = expand_star(scope, *operand);
    if (expansion.is_open) {
      expansion.columns.push_back({.name = "*", .value = {.sql = "*"}});
    }
    for (Variable& column : expansion.columns) {
      if (function_name.starts_with("object_construct")) {
        arguments.push_back(make_text_literal(column.name));
      }
      arguments.push_back(std::move(column.value));
    }
  }
  return arguments;
}

/// Translates `seq1`, `seq2`, `seq4` or `seq8`.
TypedSql translate_sequence_number(Scope& scope, const Expression& call) {
  const std::vector<TypedSql> arguments = translate_each(scope, call.operands);
  if (!arguments.empty() && get_integer_constant(arguments[0]) != 0) {
    return scope.get_origin(call.span).reject_unsupported("function " + to_upper(call.text),
                                                          "a signed sequence is not supported");
  }
  std::string index;
  if (scope.generator_index && scope.sources.size() == 1) {
    index = *scope.generator_index;
  } else if (scope.window_depth > 0) {
    // Window calls cannot be nested. As a sort key, the sequence is an arbitrary order.
    index = "cast(0 as bigint)";
  } else {
    ++scope.window_count;
    index = "(row_number() over () - 1)";
  }
  if (call.text == "seq1" || call.text == "seq2") {
    index = fmt::format("({} % {})", index, call.text == "seq1" ? 128 : 32'768);
  }
  return {.sql = std::move(index), .type = Type::make_number(bigint_digits)};
}

/// Translates `filter`, `transform` or `reduce`, whose last argument is a lambda.
TypedSql translate_higher_order_call(Scope& scope, const Expression& call) {
  const Origin origin = scope.get_origin(call.span);
  const bool is_reduction = call.text == "reduce";
  const std::size_t parameter_count = is_reduction ? 2 : 1;
  if (call.operands.size() != parameter_count + 1 || call.operands.back()->kind != Kind::Lambda ||
      call.operands.back()->name.size() != parameter_count) {
    return origin.reject_invalid("function " + to_upper(call.text),
                                 fmt::format("invalid arguments for {}", to_upper(call.text)));
  }
  std::vector<TypedSql> values =
      translate_each(scope, std::span(call.operands).first(parameter_count));
  values[0] = coerce_value(origin, values[0], TypeKind::Array);

  const Expression& lambda = *call.operands.back();
  std::vector<std::string> parameters;
  for (const ast::Identifier& name : lambda.name) {
    parameters.push_back(fmt::format("_lambda{}_{}", lambda.index, parameters.size() + 1));
    scope.variables.push_back(
        {.name = fold_name(name), .value = {.sql = parameters.back(), .type = TypeKind::Variant}});
  }
  const TypedSql body = coerce_value(origin, translate_expression(scope, *lambda.operands[0]),
                                     call.text == "filter" ? TypeKind::Boolean : TypeKind::Variant);
  scope.variables.resize(scope.variables.size() - parameter_count);

  const std::string initial_value =
      is_reduction ? ", " + coerce_value(origin, values[1], TypeKind::Variant).sql : "";
  values.push_back(body);
  return combine_values(fmt::format("list_{}({}, lambda {}: {}{})", call.text, values[0].sql,
                                    join_strings(parameters, ", "), body.sql, initial_value),
                        is_reduction ? TypeKind::Variant : TypeKind::Array, values);
}

/// Translates the functions that depend on the query around them, or returns nullopt.
std::optional<TypedSql> translate_special_call(Scope& scope, const Expression& call) {
  const std::string& name = call.text;
  if (name == "seq1" || name == "seq2" || name == "seq4" || name == "seq8") {
    return translate_sequence_number(scope, call);
  }
  if (name == "filter" || name == "transform" || name == "reduce") {
    return translate_higher_order_call(scope, call);
  }
  if (name == "grouping" || name == "grouping_id") {
    ++scope.aggregate_count;
    return expand_template("grouping($*)", Type::make_number(bigint_digits),
                           translate_each(scope, call.operands));
  }
  if (name == "identifier") {
    const std::optional<ast::Identifiers> column = evaluate_identifier(scope, call);
    return column ? resolve_column(scope, *column, call.span) : TypedSql{.sql = "null"};
  }
  return std::nullopt;
}

TypedSql translate_builtin_call(Scope& scope, const Expression& call,
                                std::span<const FunctionRule* const> rules) {
  const Origin origin = scope.get_origin(call.span);
  const ast::CallClauses& syntax = *call.call;
  if (syntax.filter != nullptr || (!syntax.order_by.empty() && !syntax.is_within_group)) {
    return origin.reject_unsupported("FILTER or ORDER BY in a call",
                                     "Snowflake has no such syntax; use IFF or WITHIN GROUP");
  }
  const FunctionClass function_class = rules.front()->function_class;
  const int is_aggregate = function_class == FunctionClass::Aggregate && !syntax.window ? 1 : 0;
  TranslatedClauses clauses{.is_distinct = syntax.is_distinct,
                            .ignores_nulls = syntax.null_treatment == ast::NullTreatment::Ignore,
                            .is_from_last = syntax.is_from_last};
  scope.aggregate_count += is_aggregate;
  scope.aggregate_depth += is_aggregate;
  std::vector<TypedSql> arguments = translate_arguments(scope, call, call.text);
  for (const ast::SortKey& key : syntax.order_by) {
    clauses.within_group.push_back(
        {.value = disambiguate_constant(translate_expression(scope, *key.expression)),
         .is_descending = key.is_descending,
         .has_nulls_first = has_nulls_first(key)});
  }
  scope.aggregate_depth -= is_aggregate;
  if (syntax.window) {
    ++scope.window_count;
    translate_window(scope, *syntax.window, function_class, clauses);
  }
  return call_function(origin, call.text, std::move(arguments), std::move(clauses));
}

}  // namespace

TypedSql translate_call(Scope& scope, const Expression& call) {
  const Origin origin = scope.get_origin(call.span);
  if (call.kind != Kind::Call) {
    const std::string_view name = call.kind == Kind::List ? "array_construct" : "object_construct";
    return call_function(origin, name, translate_arguments(scope, call, name));
  }
  if (call.call->is_method) {
    return origin.reject_unsupported("method call");
  }
  if (call.name.size() == 1) {
    if (std::optional<TypedSql> result = translate_special_call(scope, call)) {
      return std::move(*result);
    }
    if (const auto rules = find_function_rules(call.text); !rules.empty()) {
      return translate_builtin_call(scope, call, rules);
    }
  }
  return inline_scalar_function(scope, call);
}

}  // namespace drumlin::translation

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "sql/parser/traversal.h"
#include "translation/casts.h"
#include "translation/operators.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

/// Translates the members of a row, or a single value.
std::vector<TypedSql> translate_row(Scope& scope, const Expression& expression) {
  const Expression& row = ast::strip_parentheses(expression);
  return row.kind == Kind::Row ? translate_each(scope, row.operands)
                               : std::vector{translate_expression(scope, row)};
}

TypedSql join_conditions(std::span<const TypedSql> conditions, std::string_view separator) {
  return conditions.size() == 1 ? conditions.front()
                                : combine_values('(' + join_sql(conditions, separator) + ')',
                                                 TypeKind::Boolean, conditions);
}

TypedSql negate_if(bool is_negated, const TypedSql& condition) {
  return is_negated ? expand_template("not $1", TypeKind::Boolean, {condition}) : condition;
}

TypedSql reject_row_sizes(const Origin& origin, std::size_t left_size, std::size_t right_size) {
  return origin.reject_invalid(
      "row size",
      fmt::format("cannot compare {} with {}",
                  format_count(static_cast<long long>(left_size), "value"), right_size));
}

/// Compares rows member by member, because DuckDB's row comparison treats nulls as equal.
TypedSql compare_rows(const Origin& origin, std::string_view symbol, std::span<const TypedSql> left,
                      std::span<const TypedSql> right) {
  if (left.size() != right.size() || left.empty()) {
    return reject_row_sizes(origin, left.size(), right.size());
  }
  TypedSql head = apply_comparison(origin, symbol, left[0], right[0]);
  if (left.size() == 1) {
    return head;
  }
  const TypedSql tail = compare_rows(origin, symbol, left.subspan(1), right.subspan(1));
  if (symbol == "=" || symbol == "is not distinct from") {
    return join_conditions(std::array{head, tail}, " and ");
  }
  if (symbol == "<>" || symbol == "is distinct from") {
    return join_conditions(std::array{head, tail}, " or ");
  }
  const TypedSql strict = apply_comparison(origin, symbol.substr(0, 1), left[0], right[0]);
  const TypedSql equality = apply_comparison(origin, "=", left[0], right[0]);
  return expand_template("$1 or ($2 and $3)", TypeKind::Boolean, {strict, equality, tail});
}

/// Translates `left OPERATION (query)`, where `operation` compares by `symbol`.
TypedSql compare_with_query(Scope& scope, const Expression& comparison, std::string_view symbol,
                            std::string_view operation) {
  const Origin origin = scope.get_origin(comparison.span);
  std::vector<TypedSql> left = translate_row(scope, *comparison.operands[0]);
  TranslatedQuery query = translate_query(scope, *comparison.query);
  if (!query.is_open) {
    if (left.size() != query.columns.size()) {
      return reject_row_sizes(origin, left.size(), query.columns.size());
    }
    std::vector<TypedSql> right = get_column_values(query);
    for (std::size_t index = 0; index < left.size(); ++index) {
      std::array operands{left[index], right[index]};
      make_comparable(origin, symbol, operands);
      left[index] = std::move(operands[0]);
      right[index] = std::move(operands[1]);
    }
    query = project_query(std::move(query), right);
  }
  const std::string row = join_sql(left, ", ");
  return combine_values(
      fmt::format("({} {} ({}))", left.size() == 1 ? row : '(' + row + ')', operation, query.sql),
      TypeKind::Boolean, left);
}

TypedSql translate_regular_expression(Scope& scope, const Expression& like) {
  const Origin origin = scope.get_origin(like.span);
  if (like.quantifier != ast::Quantifier::None || like.operands.size() > 2) {
    return origin.reject_unsupported(to_upper(like.text), "ANY, ALL and ESCAPE are not supported");
  }
  return call_function(origin, "regexp_like", translate_each(scope, like.operands));
}

TypedSql translate_wildcard_match(Scope& scope, const Expression& like) {
  const Origin origin = scope.get_origin(like.span);
  const bool is_quantified = like.quantifier != ast::Quantifier::None;
  if (is_quantified && like.operands[1]->kind == Kind::Subquery) {
    return origin.reject_unsupported("LIKE ANY or ALL with a subquery");
  }
  std::vector<TypedSql> values{translate_expression(scope, *like.operands[0])};
  values.append_range(is_quantified ? translate_row(scope, *like.operands[1])
                                    : std::vector{translate_expression(scope, *like.operands[1])});
  const std::size_t last_pattern = values.size();
  std::string escape;
  if (like.operands.size() > 2) {
    values.push_back(translate_expression(scope, *like.operands[2]));
    escape = fmt::format(" escape ${}", values.size());
  }
  for (TypedSql& value : values) {
    value = coerce_value(origin, value, TypeKind::Text);
  }
  std::vector<std::string> matches;
  for (std::size_t number = 2; number <= last_pattern; ++number) {
    matches.push_back(
        fmt::format("$1 {}{} ${}{}", like.is_negated ? "not " : "", like.text, number, escape));
  }
  // DuckDB optimizes `not like`, but not the negation of `like`.
  const bool is_conjunction = (like.quantifier == ast::Quantifier::All) != like.is_negated;
  return expand_template(join_strings(matches, is_conjunction ? " and " : " or "),
                         TypeKind::Boolean, values);
}

}  // namespace

TypedSql translate_comparison(Scope& scope, const Expression& comparison) {
  const std::vector<TypedSql> left = translate_row(scope, *comparison.operands[0]);
  const std::vector<TypedSql> right = translate_row(scope, *comparison.operands[1]);
  return compare_rows(scope.get_origin(comparison.span), comparison.text, left, right);
}

TypedSql translate_between(Scope& scope, const Expression& between) {
  const Origin origin = scope.get_origin(between.span);
  if (!between.text.empty()) {
    return origin.reject_unsupported("BETWEEN SYMMETRIC");
  }
  std::vector<TypedSql> operands = translate_each(scope, between.operands);
  make_comparable(origin, "<=", operands);
  return expand_template(between.is_negated ? "$1 not between $2 and $3" : "$1 between $2 and $3",
                         TypeKind::Boolean, operands);
}

TypedSql translate_in(Scope& scope, const Expression& membership) {
  const Origin origin = scope.get_origin(membership.span);
  const std::string_view operation = membership.is_negated ? "not in" : "in";
  if (!membership.text.empty()) {
    return origin.reject_unsupported("IN without parentheses");
  }
  if (membership.query != nullptr) {
    return compare_with_query(scope, membership, "=", operation);
  }
  if (ast::strip_parentheses(*membership.operands[0]).kind != Kind::Row) {
    std::vector<TypedSql> operands = translate_each(scope, membership.operands);
    make_comparable(origin, "=", operands);
    return expand_template(fmt::format("$1 {} ($2*)", operation), TypeKind::Boolean, operands);
  }
  const std::vector<TypedSql> row = translate_row(scope, *membership.operands[0]);
  std::vector<TypedSql> matches;
  for (const Expression* candidate : std::span(membership.operands).subspan(1)) {
    matches.push_back(compare_rows(origin, "=", row, translate_row(scope, *candidate)));
  }
  return negate_if(membership.is_negated, join_conditions(matches, " or "));
}

TypedSql translate_quantified(Scope& scope, const Expression& comparison) {
  if (comparison.query == nullptr || !is_comparison_operator(comparison.text)) {
    return scope.get_origin(comparison.span).reject_unsupported("ANY or ALL without a subquery");
  }
  return compare_with_query(
      scope, comparison, comparison.text,
      comparison.text + (comparison.quantifier == ast::Quantifier::All ? " all" : " any"));
}

TypedSql translate_like(Scope& scope, const Expression& like) {
  if (like.text == "rlike" || like.text == "regexp") {
    return negate_if(like.is_negated, translate_regular_expression(scope, like));
  }
  if (like.text == "like" || like.text == "ilike") {
    return translate_wildcard_match(scope, like);
  }
  return scope.get_origin(like.span).reject_unsupported("operator " + to_upper(like.text));
}

}  // namespace drumlin::translation

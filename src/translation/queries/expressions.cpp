#include "translation/queries/expressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "sql/parser/traversal.h"
#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/queries/queries.h"
#include "translation/templates.h"

namespace drumlin::translation {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

TypedSql translate_number(const Origin& origin, const Expression& number) {
  if (std::optional<TypedSql> literal = parse_number_literal(number.text)) {
    return std::move(*literal);
  }
  return origin.reject_invalid("invalid number", fmt::format("invalid number {}", number.text));
}

TypedSql translate_binary_literal(const Origin& origin, const Expression& literal) {
  if (!to_lower(literal.text).starts_with("x'")) {
    return origin.reject_unsupported("bit string");
  }
  return cast_value(origin, make_text_literal(literal.text.substr(2, literal.text.size() - 3)),
                    TypeKind::Binary);
}

TypedSql translate_prefix(Scope& scope, const Expression& prefix) {
  const Origin origin = scope.get_origin(prefix.span);
  if (prefix.text == "not") {
    return expand_template("not $1", TypeKind::Boolean,
                           {translate_condition(scope, *prefix.operands[0])});
  }
  if (prefix.text != "-" && prefix.text != "+") {
    return origin.reject_unsupported("operator " + to_upper(prefix.text));
  }
  return apply_sign(origin, prefix.text.front(), translate_expression(scope, *prefix.operands[0]));
}

TypedSql translate_infix(Scope& scope, const Expression& infix) {
  if (is_comparison_operator(infix.text)) {
    return translate_comparison(scope, infix);
  }
  const Expression& left = ast::strip_parentheses(*infix.operands[0]);
  const Expression& right = ast::strip_parentheses(*infix.operands[1]);
  if (right.kind == Kind::Interval && (infix.text == "+" || infix.text == "-")) {
    return add_interval(scope, translate_expression(scope, left), right, infix.text == "-");
  }
  if (left.kind == Kind::Interval && infix.text == "+") {
    return add_interval(scope, translate_expression(scope, right), left, false);
  }
  const std::vector<TypedSql> operands = translate_each(scope, infix.operands);
  return apply_operator(scope.get_origin(infix.span), infix.text, operands[0], operands[1]);
}

TypedSql translate_junction(Scope& scope, const Expression& junction) {
  std::vector<TypedSql> operands;
  for (const Expression* operand : junction.operands) {
    operands.push_back(translate_condition(scope, *operand));
  }
  return combine_values(
      '(' + join_sql(operands, junction.kind == Kind::And ? " and " : " or ") + ')',
      TypeKind::Boolean, operands);
}

TypedSql translate_concatenation(Scope& scope, const Expression& concatenation) {
  std::vector<TypedSql> operands = translate_each(scope, concatenation.operands);
  const bool is_binary = std::ranges::any_of(
      operands, [](const TypedSql& operand) { return operand.type.is(TypeKind::Binary); });
  const Type type = is_binary ? TypeKind::Binary : TypeKind::Text;
  std::optional<std::string> constant = "";
  for (TypedSql& operand : operands) {
    operand = coerce_value(scope.get_origin(concatenation.span), operand, type);
    constant =
        constant && operand.constant ? *constant + *operand.constant : std::optional<std::string>();
  }
  return constant ? make_text_literal(*constant)
                  : combine_values('(' + join_sql(operands, " || ") + ')', type, operands);
}

TypedSql translate_is(Scope& scope, const Expression& predicate) {
  const Expression& operand = *predicate.operands[0];
  return expand_template(fmt::format("$1 is {}{}", predicate.is_negated ? "not " : "",
                                     predicate.text == "unknown" ? "null" : predicate.text),
                         TypeKind::Boolean,
                         {predicate.text == "null" ? translate_expression(scope, operand)
                                                   : translate_condition(scope, operand)});
}

TypedSql translate_case(Scope& scope, const Expression& expression) {
  const Origin origin = scope.get_origin(expression.span);
  const bool has_subject = expression.kind == Kind::SimpleCase;
  std::vector<TypedSql> tests;  // The subject, if there is one, and the operand of each `when`.
  std::vector<TypedSql> results;
  std::span<const Expression* const> operands = expression.operands;
  if (has_subject) {
    tests.push_back(translate_expression(scope, *operands.front()));
    operands = operands.subspan(1);
  }
  for (; operands.size() >= 2; operands = operands.subspan(2)) {
    tests.push_back(has_subject ? translate_expression(scope, *operands[0])
                                : translate_condition(scope, *operands[0]));
    results.push_back(translate_expression(scope, *operands[1]));
  }
  const std::size_t branch_count = results.size();
  results.append_range(translate_each(scope, operands));
  const Type type = unify_values(origin, results);
  if (has_subject) {
    make_comparable(origin, "=", tests);
  }
  // DuckDB evaluates the subject of a simple `case` once for each branch.
  const bool repeats_subject = has_subject && tests.front().is_volatile;
  std::string text = has_subject && !repeats_subject ? "case $1" : "case";
  for (std::size_t branch = 1; branch <= branch_count; ++branch) {
    text += fmt::format(" when {}${} then ${}", repeats_subject ? "$1 = " : "",
                        branch + (has_subject ? 1 : 0), tests.size() + branch);
  }
  tests.append_range(results);
  text += operands.empty() ? " end" : fmt::format(" else ${} end", tests.size());
  return expand_template(text, type, tests);
}

TypedSql translate_cast(Scope& scope, const Expression& cast) {
  const Origin origin = scope.get_origin(cast.span);
  const TypedSql value = translate_expression(scope, *cast.operands[0]);
  Type type = resolve_type(scope.get_origin(cast.type_span), cast.text);
  if (type.is(TypeKind::Unknown)) {
    return {.sql = "null"};
  }
  // In a UTC session these values have the offset 0, which a TIMESTAMPTZ represents.
  const bool has_session_offset = value.type.is_temporal() && !value.type.is(TypeKind::TimestampTz);
  if (type.is(TypeKind::TimestampTz) && has_session_offset &&
      equals_ignoring_case(scope.context.session->time_zone, "UTC")) {
    type.kind = TypeKind::TimestampLtz;
  }
  return cast_value(origin, value, type,
                    cast.kind == Kind::TryCast ? CastFailure::ReturnNull : CastFailure::RaiseError);
}

TypedSql translate_subquery(Scope& scope, const Expression& subquery) {
  const TranslatedQuery query = translate_query(scope, *subquery.query);
  if (subquery.kind == Kind::Exists) {
    return {.sql = fmt::format("exists({})", query.sql), .type = TypeKind::Boolean};
  }
  const Origin origin = scope.get_origin(subquery.span);
  if (!subquery.text.empty()) {
    return origin.reject_unsupported("ARRAY(subquery)");
  }
  return make_scalar_subquery(origin, query);
}

TypedSql translate_element_access(Scope& scope, const Expression& access) {
  std::vector<TypedSql> keys;
  const Expression* step = &access;
  for (; step->kind == Kind::Subscript || step->kind == Kind::Field || step->kind == Kind::Path;
       step = step->operands[0]) {
    keys.push_back(step->kind == Kind::Subscript ? translate_expression(scope, *step->operands[1])
                                                 : make_text_literal(step->name[0].name));
  }
  std::ranges::reverse(keys);
  const Origin origin = scope.get_origin(access.span);
  TypedSql value = translate_expression(scope, *step);
  if (scope.query == nullptr || scope.query->group_by.empty()) {
    return access_elements(origin, std::move(value), keys);
  }
  // DuckDB matches a grouping key only as a subexpression, so each prefix of the path is one.
  for (const TypedSql& key : keys) {
    value = access_elements(origin, std::move(value), std::span(&key, 1));
  }
  return value;
}

std::string_view get_unsupported_construct(Kind kind) {
  switch (kind) {
    case Kind::Star:
      return "* in an expression";
    case Kind::Interval:
      return "INTERVAL outside a date addition";
    case Kind::Collate:
      return "COLLATE";
    case Kind::NamedArgument:
      return "named argument";
    case Kind::Lambda:
      return "lambda";
    case Kind::Row:
      return "row constructor";
    case Kind::Slice:
      return "slice";
    case Kind::GroupingSets:
      return "grouping set in an expression";
    case Kind::OuterJoinMarker:
      return "outer join operator (+)";
    default:
      return "DuckDB collection syntax";
  }
}

}  // namespace

TypedSql translate_expression(Scope& scope, const Expression& expression) {
  const Origin origin = scope.get_origin(expression.span);
  switch (expression.kind) {
    case Kind::Null:
      return make_null_literal();
    case Kind::Boolean:
      return make_boolean_literal(expression.text == "true");
    case Kind::Number:
      return translate_number(origin, expression);
    case Kind::String:
    case Kind::Keyword:
      return make_text_literal(expression.text);
    case Kind::Binary:
      return translate_binary_literal(origin, expression);
    case Kind::Parameter:
      return resolve_parameter(scope, expression);
    case Kind::Column:
      return resolve_column(scope, expression.name, expression.span);
    case Kind::Parenthesized:
      return translate_expression(scope, *expression.operands[0]);
    case Kind::Prefix:
      return translate_prefix(scope, expression);
    case Kind::Infix:
      return translate_infix(scope, expression);
    case Kind::And:
    case Kind::Or:
      return translate_junction(scope, expression);
    case Kind::Concatenation:
      return translate_concatenation(scope, expression);
    case Kind::Is:
      return translate_is(scope, expression);
    case Kind::Between:
      return translate_between(scope, expression);
    case Kind::In:
      return translate_in(scope, expression);
    case Kind::Like:
      return translate_like(scope, expression);
    case Kind::Quantified:
      return translate_quantified(scope, expression);
    case Kind::Exists:
    case Kind::Subquery:
      return translate_subquery(scope, expression);
    case Kind::Case:
    case Kind::SimpleCase:
      return translate_case(scope, expression);
    case Kind::Cast:
    case Kind::TryCast:
      return translate_cast(scope, expression);
    case Kind::Call:
    case Kind::List:
    case Kind::Struct:
      return translate_call(scope, expression);
    case Kind::Subscript:
    case Kind::Field:
    case Kind::Path:
      return translate_element_access(scope, expression);
    default:
      return origin.reject_unsupported(std::string(get_unsupported_construct(expression.kind)));
  }
}

std::vector<TypedSql> translate_each(Scope& scope, std::span<const Expression* const> expressions) {
  std::vector<TypedSql> values;
  values.reserve(expressions.size());
  for (const Expression* expression : expressions) {
    values.push_back(translate_expression(scope, *expression));
  }
  return values;
}

TypedSql translate_condition(Scope& scope, const Expression& expression) {
  return coerce_value(scope.get_origin(expression.span), translate_expression(scope, expression),
                      TypeKind::Boolean);
}

Type resolve_type(const Origin& origin, std::string_view type_name) {
  if (const std::optional<Type> type = parse_snowflake_type(type_name)) {
    return *type;
  }
  return origin.reject_unsupported("type " + to_upper(type_name)).type;
}

}  // namespace drumlin::translation

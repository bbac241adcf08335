#include "sql/binder/type_rules.h"

#include <algorithm>
#include <array>

#include "common/text.h"
#include "sql/binder/bound_query.h"
#include "sql/syntax.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;

bool is_predicate_operator(std::string_view name) {
  constexpr auto names =
      std::to_array<std::string_view>({"=", "==", "<>", "<", "<=", ">", ">=", "not",
                                       "is distinct from", "is not distinct from", "overlaps"});
  return std::ranges::contains(names, name);
}

ast::Expressions get_case_results(const ast::Expression& expression) {
  const auto branches =
      std::span(expression.operands).subspan(expression.kind == Kind::SimpleCase ? 1 : 0);
  ast::Expressions results;
  for (std::size_t index = 1; index < branches.size(); index += 2) {
    results.push_back(branches[index]);
  }
  if (branches.size() % 2 == 1) {
    results.push_back(branches.back());
  }
  return results;
}

}  // namespace

DataType TypeRules::infer_type(const ast::Expression& expression, const BoundQuery& query) const {
  switch (expression.kind) {
    case Kind::Null:
    case Kind::Number:
    case Kind::String:
    case Kind::Binary:
    case Kind::Interval:
      return infer_literal_type(expression, query);
    case Kind::Boolean:
    case Kind::And:
    case Kind::Or:
    case Kind::Is:
    case Kind::Between:
    case Kind::In:
    case Kind::Like:
    case Kind::Quantified:
    case Kind::Exists:
      return get_boolean_type(query);
    case Kind::Prefix:
    case Kind::Infix:
    case Kind::Concatenation:
      return is_predicate_operator(expression.text) ? get_boolean_type(query)
                                                    : infer_operator_type(expression, query);
    case Kind::Parenthesized:
    case Kind::Collate:
    case Kind::NamedArgument:
    case Kind::OuterJoinMarker:
      return query.get_type(*expression.operands.front());
    case Kind::Case:
    case Kind::SimpleCase:
      return find_common_type(get_typed_values(get_case_results(expression), query), query);
    case Kind::Cast:
    case Kind::TryCast:
      return resolve_type_name(expression.text, query);
    case Kind::Subscript:
    case Kind::Slice:
    case Kind::Field:
    case Kind::Path:
      return infer_member_type(expression, query);
    case Kind::Row:
    case Kind::List:
    case Kind::Comprehension:
    case Kind::Struct:
    case Kind::Map:
    case Kind::Subquery:
      return infer_constructor_type(expression, query);
    default:
      return {};
  }
}

DataType TypeRules::get_boolean_type(const BoundQuery& query) const {
  return resolve_type_name("boolean", query);
}

DataType TypeRules::infer_literal_type(const ast::Expression& literal,
                                       const BoundQuery& /*query*/) const {
  return literal.kind == Kind::Null ? get_null_type() : DataType();
}

DataType TypeRules::infer_operator_type(const ast::Expression& /*operation*/,
                                        const BoundQuery& /*query*/) const {
  return {};
}

DataType TypeRules::infer_member_type(const ast::Expression& access,
                                      const BoundQuery& query) const {
  if (access.kind != Kind::Field || access.name.size() != 1) {
    return {};
  }
  return get_field_type(query.get_type(*access.operands.front()), access.name.front().name, query);
}

DataType TypeRules::infer_constructor_type(const ast::Expression& /*constructor*/,
                                           const BoundQuery& /*query*/) const {
  return {};
}

DataType TypeRules::resolve_type_name(std::string_view type_name, const BoundQuery& query) const {
  return query.syntax->parse_type(type_name);
}

DataType TypeRules::find_common_type(std::span<const TypedValue> values,
                                     const BoundQuery& /*query*/) const {
  const DataType* common_type = &get_null_type();
  for (const TypedValue& value : values) {
    if (common_type->category == TypeCategory::Null) {
      common_type = value.type;
    } else if (value.type->category != TypeCategory::Null && *value.type != *common_type) {
      return {};
    }
  }
  return *common_type;
}

DataType TypeRules::get_field_type(const DataType& type, std::string_view name,
                                   const BoundQuery& /*query*/) const {
  for (std::size_t index = 0; index < type.member_names.size(); ++index) {
    if (equals_ignoring_case(type.member_names[index], name)) {
      return type.members[index];
    }
  }
  return {};
}

DataType TypeRules::resolve_null_type(bool /*is_outermost*/, const BoundQuery& /*query*/) const {
  return {};
}

const DataType& get_null_type() {
  static const DataType null_type = [] {
    DataType type;
    type.name = "NULL";
    type.category = TypeCategory::Null;
    return type;
  }();
  return null_type;
}

std::vector<TypedValue> get_typed_values(std::span<const ast::Expression* const> expressions,
                                         const BoundQuery& query) {
  std::vector<TypedValue> values;
  values.reserve(expressions.size());
  for (const ast::Expression* expression : expressions) {
    values.push_back({.type = &query.get_type(*expression), .expression = expression});
  }
  return values;
}

}  // namespace drumlin

#include "maintenance/term_builder.h"

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "sql/syntax.h"

namespace drumlin::maintenance {
namespace {

using Kind = ast::ExpressionKind;

/// Whether the node computes one value from its operands alone.
bool is_scalar_operation(const ast::Expression& expression, const BoundQuery& bound) {
  const BoundExpression& binding = bound.get_expression(expression);
  if (expression.query != nullptr || binding.resolution.kind != ResolutionKind::None) {
    return false;
  }
  switch (expression.kind) {
    case Kind::Call:
      return binding.function.kind == FunctionKind::Scalar && expression.text != "grouping" &&
             expression.text != "grouping_id";
    case Kind::Collate:
    case Kind::Column:
    case Kind::Comprehension:
    case Kind::GroupingSets:
    case Kind::Lambda:
    case Kind::OuterJoinMarker:
    case Kind::Parameter:
    case Kind::Star:
      return false;
    default:
      return true;
  }
}

bool is_constant(const ast::Expression& expression, const BoundQuery& bound) {
  return is_scalar_operation(expression, bound) &&
         std::ranges::all_of(expression.operands, [&](const ast::Expression* operand) {
           return is_constant(*operand, bound);
         });
}

/// PostgreSQL adds such casts to the join conditions of a view.
bool is_redundant_cast(const DataType& from, const DataType& to) {
  return are_comparable_types(from, to) &&
         (from == to || (to.category == TypeCategory::Text && !to.length));
}

/// Appends the operands of `expression` that terms replace. Constants remain text, and so does the
/// syntax around an operand that is not valid in parentheses.
void collect_replaced_operands(const ast::Expression& expression, const BoundQuery& bound,
                               ast::Expressions& replaced) {
  for (const ast::Expression* operand : expression.operands) {
    if (operand->kind == Kind::NamedArgument || operand->kind == Kind::Row) {
      collect_replaced_operands(*operand, bound, replaced);
    } else if (!is_constant(*operand, bound)) {
      replaced.push_back(operand);
    }
  }
}

/// Folds the case and white space of `text`, a part of an expression, so that repetitions of the
/// expression share a term. Any operand can be concatenated to either end of the result.
std::string normalize_text(std::string_view text, LexicalRules rules) {
  std::string normalized;
  bool follows_symbol = false;
  bool follows_space = true;
  SqlLexer lexer(text, rules);
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    if (token->kind == TokenKind::Space || token->kind == TokenKind::Comment) {
      follows_space = true;
      continue;
    }
    const bool is_symbol = token->kind == TokenKind::Symbol;
    const bool may_be_field =
        normalized.ends_with('.') || (normalized.ends_with(':') && !normalized.ends_with("::"));
    normalized += follows_space && is_symbol == follows_symbol ? " " : "";
    normalized += token->kind == TokenKind::Word && !may_be_field ? to_lower(token->text)
                                                                  : std::string(token->text);
    follows_symbol = is_symbol;
    follows_space = false;
  }
  return follows_symbol ? normalized : normalized + " ";
}

}  // namespace

TermId TermBuilder::add_opaque_variable(const DataType& type) {
  return terms_.add_variable(
      {.type = type,
       .is_collated = has_collations_ && !type.is_number() && !type.is_date_or_timestamp()});
}

TermId TermBuilder::build_column(ColumnId column) {
  const auto found = table_columns_.find(column.table);
  return found != table_columns_.end() && column.index < found->second.size()
             ? found->second[column.index]
             : add_opaque_variable(*bound_.get_column(column).type);
}

TermId TermBuilder::build_output(const OutputColumn& column) {
  if (column.expression != nullptr) {
    return build_term(*column.expression);
  }
  return column.input.table != nullptr ? build_column(column.input)
                                       : add_opaque_variable(*column.type);
}

TermId TermBuilder::build_term(const ast::Expression& expression) {
  if (const auto found = cache_.find(&expression); found != cache_.end()) {
    return found->second;
  }
  const TermId term = build_uncached_term(expression);
  cache_[&expression] = term;
  return term;
}

TermId TermBuilder::build_uncached_term(const ast::Expression& expression) {
  if (expression.kind == Kind::Parenthesized) {
    return build_term(*expression.operands.front());
  }
  const Resolution& resolution = bound_.get_resolution(expression);
  const bool is_whole_name =
      expression.kind == Kind::Number || expression.kind == Kind::Parameter ||
      (expression.kind == Kind::Column && resolution.part_count >= expression.name.size());
  if (is_whole_name && resolution.kind == ResolutionKind::Column) {
    return build_column(resolution.column);
  }
  if (is_whole_name && resolution.kind == ResolutionKind::OutputColumn) {
    return build_output(bound_.get_select(*resolution.query).columns[resolution.index]);
  }
  if (!is_scalar_operation(expression, bound_)) {
    return add_opaque_variable(bound_.get_type(expression));
  }
  if (expression.kind == Kind::Cast && !is_constant(expression, bound_) &&
      is_redundant_cast(bound_.get_type(*expression.operands.front()),
                        bound_.get_type(expression))) {
    return build_term(*expression.operands.front());
  }
  const std::optional<TermId> coalesced = build_coalesce(expression);
  return coalesced ? *coalesced : build_composite(expression);
}

/// Nests the operands, so that the result contains the merged key of each full join in a chain.
std::optional<TermId> TermBuilder::build_coalesce(const ast::Expression& call) {
  if (call.kind != Kind::Call || call.text != "coalesce" || call.operands.size() < 2) {
    return std::nullopt;
  }
  TermId result = build_term(*call.operands.front());
  for (const ast::Expression* operand : call.operands | std::views::drop(1)) {
    const TermId next = build_term(*operand);
    if (terms_[result].is_constant || terms_[next].is_constant ||
        !terms_.are_comparable(result, next)) {
      return std::nullopt;
    }
    result = terms_.add_coalesce(result, next);
  }
  return result;
}

TermId TermBuilder::build_composite(const ast::Expression& expression) {
  ast::Expressions replaced;
  collect_replaced_operands(expression, bound_, replaced);
  std::ranges::sort(replaced, {}, [](const ast::Expression* node) { return node->span.begin; });
  std::vector<std::string> text;
  Terms operands;
  std::uint32_t position = expression.span.begin;
  const auto add_text = [&](std::uint32_t end) {
    text.push_back(
        normalize_text(bound_.tree->get_text({position, end}), bound_.syntax->get_lexical_rules()));
  };
  for (const ast::Expression* operand : replaced) {
    if (operand->span.begin < position || operand->span.end > expression.span.end) {
      return add_opaque_variable(bound_.get_type(expression));
    }
    add_text(operand->span.begin);
    operands.push_back(build_term(*operand));
    position = operand->span.end;
  }
  add_text(expression.span.end);
  return terms_.add_expression(std::move(text), std::move(operands), bound_.get_type(expression));
}

}  // namespace drumlin::maintenance

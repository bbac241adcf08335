#include <algorithm>

#include "common/text.h"
#include "sql/analysis/graph_builder.h"
#include "sql/binder/bind.h"
#include "sql/normal_form.h"
#include "sql/parser/traversal.h"

// The nodes for expressions.
namespace drumlin::analysis {

using Kind = ast::ExpressionKind;

GraphBuilder::NodeIndex GraphBuilder::get_expression_node(const ast::Expression& expression) {
  const ast::Expression& inner = ast::strip_parentheses(expression);
  const Resolution& resolution = bound_.get_resolution(inner);
  if (inner.kind == Kind::Column && resolution.kind == ResolutionKind::Column &&
      resolution.query_distance == 0 && resolution.part_count == inner.name.size() &&
      resolution.open_tables.empty()) {
    return get_column_node(resolution.column);
  }
  const NodeIndex index =
      schedule_node(expression_nodes_[inner.index], NodeKind::Value,
                    [this, &inner](Definition& node) { define_expression(node, inner); });
  graph_.nodes[index].expression = &inner;
  return index;
}

void GraphBuilder::define_expression(Definition& node, const ast::Expression& expression) {
  const BoundExpression& bound = bound_.get_expression(expression);
  add_resolution(node, expression);
  if (expression.kind == Kind::Column || bound.resolution.kind == ResolutionKind::OutputColumn) {
    return;
  }
  node.add_label(expression.kind, expression.is_negated, expression.quantifier);
  if (expression.kind == Kind::Cast || expression.kind == Kind::TryCast) {
    node.add_label(replace_substrings(to_lower(expression.text), " ", ""));
  } else {
    node.add_label(expression.text);
  }
  // The other names are those of tables, schemas and lambda parameters.
  if (expression.kind == Kind::Field || expression.kind == Kind::Path ||
      expression.kind == Kind::NamedArgument) {
    node.add_label(expression.name.back().name);
  }
  add_expressions(node, expression.operands);
  if (expression.call != nullptr) {
    add_call_clauses(node, expression);
  }
  if (bound.expansion != nullptr) {
    add_source_text(node, expression.span);
    add_expansion(node, *bound.expansion);
  }
  if (expression.query != nullptr) {
    node.inputs.push_back(get_rows_node(*expression.query));
    if (expression.kind != Kind::Exists) {
      node.inputs.push_back(get_all_outputs(*expression.query));
    }
  }
}

void GraphBuilder::add_resolution(Definition& node, const ast::Expression& expression) {
  const Resolution& resolution = bound_.get_resolution(expression);
  switch (resolution.kind) {
    case ResolutionKind::Column:
      node.inputs.push_back(get_column_node(resolution.column));
      break;
    case ResolutionKind::OutputColumn:
      node.inputs.push_back(get_output_node(*resolution.query, resolution.index));
      break;
    case ResolutionKind::LambdaParameter: {
      // The count of enclosed lambdas distinguishes the parameters of nested ones.
      const auto is_between = [&](const ast::Expression* lambda) {
        return resolution.lambda->span.begin < lambda->span.begin &&
               lambda->span.begin <= expression.span.begin &&
               expression.span.end <= lambda->span.end;
      };
      node.add_label("parameter", resolution.index, std::ranges::count_if(lambdas_, is_between));
      break;
    }
    case ResolutionKind::Row:
      node.inputs.push_back(get_all_columns(*resolution.column.table));
      break;
    case ResolutionKind::PseudoColumn:
      add_source_text(node, expression.span);
      break;
    case ResolutionKind::None:
      if (resolution.query != nullptr && expression.kind == Kind::Number) {
        node.inputs.push_back(get_all_outputs(*resolution.query));
      } else if (resolution.query != nullptr ||
                 (expression.kind == Kind::Column && resolution.open_tables.empty())) {
        add_source_text(node, expression.span);
        node.inputs.push_back(get_unknown_node());
      }
  }
  for (const ast::TableReference* table : resolution.open_tables) {
    node.inputs.push_back(
        get_unlisted_column(*table, store_name(expression.name[resolution.part_count - 1])));
  }
  if (resolution.query_distance != 0) {
    node.add_label("outer", resolution.query_distance);
  }
  const bool is_resolved =
      resolution.kind != ResolutionKind::None || !resolution.open_tables.empty();
  for (std::size_t index = resolution.part_count; is_resolved && index < expression.name.size();
       ++index) {
    node.add_label(to_lower(expression.name[index].name));
  }
}

void GraphBuilder::add_call_clauses(Definition& node, const ast::Expression& call) {
  const ast::CallClauses& clauses = *call.call;
  node.add_label(clauses.is_distinct, clauses.is_within_group, clauses.is_from_last,
                 clauses.null_treatment);
  add_sort_keys(node, clauses.order_by);
  add_expression(node, clauses.filter);
  for (const ast::Window* window : get_windows(call, bound_)) {
    node.add_label("over");
    add_expressions(node, window->partition_by);
    add_sort_keys(node, window->order_by);
    if (const auto& frame = window->frame) {
      node.add_label(frame->unit, frame->start.kind, frame->end.kind);
      add_expression(node, frame->start.offset);
      add_expression(node, frame->end.offset);
      add_source_text(node, frame->exclusion);
    }
  }
}

void GraphBuilder::add_expansion(Definition& node, const StarExpansion& expansion) {
  for (const OutputColumn& column : expansion.columns) {
    node.add_label(column.name);
    if (column.input.table != nullptr) {
      node.inputs.push_back(get_column_node(column.input));
    } else if (column.expression->kind != Kind::Star) {
      add_expression(node, column.expression);
    }
  }
  for (const ast::TableReference* table : expansion.open_tables) {
    node.inputs.push_back(get_unlisted_column(*table, ""));
  }
}

void GraphBuilder::add_expression(Definition& node, const ast::Expression* expression) {
  node.add_label(expression != nullptr);
  if (expression != nullptr) {
    node.inputs.push_back(get_expression_node(*expression));
  }
}

void GraphBuilder::add_expressions(Definition& node, const ast::Expressions& expressions) {
  node.add_label(expressions.size());
  for (const ast::Expression* expression : expressions) {
    node.inputs.push_back(get_expression_node(*expression));
  }
}

void GraphBuilder::add_sort_keys(Definition& node, const std::vector<ast::SortKey>& keys) {
  node.add_label(keys.size());
  for (const ast::SortKey& key : keys) {
    node.add_label(key.is_descending, key.null_order);
    node.inputs.push_back(get_expression_node(*key.expression));
  }
}

void GraphBuilder::add_source_text(Definition& node, ast::Span span) const {
  if (!span.empty()) {
    node.add_label(normalize_sql(bound_.tree->get_text(span), bound_.syntax->get_lexical_rules()));
  }
}

std::string_view GraphBuilder::store_name(const ast::Identifier& identifier) {
  return names_.emplace_back(resolve_identifier(identifier, *bound_.syntax));
}

}  // namespace drumlin::analysis

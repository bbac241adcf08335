#include "sql/parser/traversal.h"

#include <algorithm>
#include <utility>

namespace drumlin::ast {
namespace {

/// Collects the nodes of any part of a syntax tree, and skips absent clauses.
class ChildCollector {
 public:
  template <typename... Parts>
  void add_all(const Parts&... parts) {
    (add_part(parts), ...);
  }

  void add_children(const Expression& expression) {
    add_all(expression.operands, expression.query);
    if (const CallClauses* call = expression.call) {
      add_all(call->order_by, call->filter, call->window);
    }
    if (const StarClauses* star = expression.star) {
      add_all(star->replace, star->pattern);
    }
  }

  void add_children(const TableReference& table) {
    add_all(table.query, table.function, table.left, table.right, table.match_condition,
            table.condition);
    if (const Pivot* pivot = table.pivot) {
      add_all(pivot->values, pivot->columns, pivot->group_by, pivot->default_value);
    }
  }

  void add_children(const Query& query) {
    add_all(query.ctes, query.distinct_on, query.items, query.from, query.where, query.start_with,
            query.connect_by, query.group_by, query.having, query.windows, query.qualify,
            query.rows, query.operands, query.order_by, query.limit, query.offset);
  }

  std::vector<NodePointer> take_children() { return std::move(children_); }

 private:
  template <typename Node>
  void add_part(const Node* node) {
    if (node != nullptr) {
      children_.emplace_back(node);
    }
  }
  template <typename Part>
  void add_part(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      add_part(part);
    }
  }
  template <typename Part>
  void add_part(const std::optional<Part>& part) {
    if (part) {
      add_part(*part);
    }
  }
  void add_part(const SortKey& key) { add_part(key.expression); }
  void add_part(const SelectItem& item) { add_part(item.expression); }
  void add_part(const Frame& frame) { add_all(frame.start.offset, frame.end.offset); }
  void add_part(const Window& window) {
    add_all(window.partition_by, window.order_by, window.frame);
  }
  void add_part(const NamedWindow& named_window) { add_part(named_window.window); }
  void add_part(const CommonTableExpression& cte) { add_part(cte.query); }
  void add_part(const PivotColumn& column) {
    add_all(column.column, column.values, column.value_query);
  }

  std::vector<NodePointer> children_;
};

void append_conjuncts(const Expression& condition, Expressions& conjuncts) {
  const Expression& inner = strip_parentheses(condition);
  if (inner.kind != ExpressionKind::And) {
    conjuncts.push_back(&inner);
    return;
  }
  for (const Expression* operand : inner.operands) {
    append_conjuncts(*operand, conjuncts);
  }
}

}  // namespace

Span get_span(NodePointer node) {
  return std::visit([](const auto* pointer) { return pointer->span; }, node);
}

std::vector<NodePointer> get_children(NodePointer node) {
  ChildCollector collector;
  std::visit([&](const auto* pointer) { collector.add_children(*pointer); }, node);
  std::vector<NodePointer> children = collector.take_children();
  std::ranges::stable_sort(children, {}, [](NodePointer child) { return get_span(child).begin; });
  return children;
}

const Expression& strip_parentheses(const Expression& expression) {
  const Expression* inner = &expression;
  while (inner->kind == ExpressionKind::Parenthesized) {
    inner = inner->operands.front();
  }
  return *inner;
}

Expressions get_conjuncts(const Expression* condition) {
  Expressions conjuncts;
  if (condition != nullptr) {
    append_conjuncts(*condition, conjuncts);
  }
  return conjuncts;
}

}  // namespace drumlin::ast

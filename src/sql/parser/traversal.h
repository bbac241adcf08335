#pragma once

#include <variant>
#include <vector>

#include "sql/parser/ast.h"

namespace drumlin::ast {

using NodePointer = std::variant<const Expression*, const TableReference*, const Query*>;

Span get_span(NodePointer node);

/// Returns the direct children of `node`, in source order.
std::vector<NodePointer> get_children(NodePointer node);

/// Returns `expression` without its enclosing parentheses.
const Expression& strip_parentheses(const Expression& expression);

/// Returns the operands of `condition` if it is a conjunction, at any depth of parentheses, or else
/// `condition` itself. Returns none if `condition` is null.
Expressions get_conjuncts(const Expression* condition);

}  // namespace drumlin::ast

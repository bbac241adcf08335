#include <algorithm>

#include "sql/binder/bind.h"
#include "sql/binder/binder.h"

// Binds expressions other than names and stars.
namespace drumlin::binding {
namespace {

using Kind = ast::ExpressionKind;

/// Whether `argument` is the `*` of `count(*)`, which reads no column.
bool is_row_count_star(const ast::Expression& call, const ast::Expression& argument) {
  return argument.kind == Kind::Star && call.text == "count" && !call.call->is_distinct &&
         argument.name.empty() && argument.operands.empty() && argument.star->pattern == nullptr &&
         argument.star->exclude.empty();
}

}  // namespace

void Binder::bind_expression(const ast::Expression& expression, const Scope& scope) {
  BoundExpression& bound = get_bound(expression);
  bound.owner = query_stack_.back();
  switch (expression.kind) {
    case Kind::Column:
      bind_column(expression, scope);
      return;
    case Kind::Star:
      bind_star(expression, scope);
      return;
    case Kind::Call:
      bind_call(expression, scope);
      return;
    case Kind::Lambda:
      bind_lambda(expression, nullptr, scope);
      return;
    case Kind::Parameter:
      bind_parameter(expression, scope);
      return;
    case Kind::Comprehension:
      bind_lambda(expression, nullptr, scope);
      break;
    default:
      for (const ast::Expression* operand : expression.operands) {
        bind_child(expression, operand, scope);
      }
  }
  if (expression.query != nullptr) {
    bind_subquery(expression, scope);
  }
  if (expression.kind != Kind::Subquery || !expression.text.empty()) {
    bound.type = store_type(types_.infer_type(expression, result_));
  }
}

void Binder::bind_child(const ast::Expression& parent, const ast::Expression* child,
                        const Scope& scope) {
  if (child == nullptr) {
    return;
  }
  bind_expression(*child, scope);
  BoundExpression& bound = get_bound(parent);
  bound.contains_aggregate = bound.contains_aggregate || get_bound(*child).contains_aggregate;
  bound.contains_window = bound.contains_window || get_bound(*child).contains_window;
  bound.may_return_rows = bound.may_return_rows || get_bound(*child).may_return_rows;
}

void Binder::bind_subquery(const ast::Expression& expression, const Scope& scope) {
  bind_query(*expression.query, &scope);
  const BoundSelect& select = get_bound(*expression.query);
  if (expression.kind == Kind::Subquery && !select.is_open && select.columns.size() == 1) {
    get_bound(expression).type = get_column_type(select.columns.front().type);
  }
}

/// `lambda` is a Lambda, which may be an argument of `call`, or a Comprehension.
void Binder::bind_lambda(const ast::Expression& lambda, const ast::Expression* call,
                         const Scope& scope) {
  get_bound(lambda).owner = query_stack_.back();
  Scope body_scope{.parent = &scope, .depth = scope.depth, .lambda = &lambda};
  for (std::size_t index = 0; index < lambda.name.size(); ++index) {
    body_scope.parameter_types.push_back(
        call == nullptr ? unknown_type_
                        : store_type(functions_.infer_parameter_type(*call, index, result_)));
  }
  for (const ast::Expression* operand : lambda.operands) {
    const bool is_list = lambda.kind == Kind::Comprehension && operand == lambda.operands.front();
    bind_child(call != nullptr ? *call : lambda, operand, is_list ? scope : body_scope);
  }
}

void Binder::bind_call(const ast::Expression& call, const Scope& scope) {
  BoundExpression& bound = get_bound(call);
  const ast::CallClauses& clauses = *call.call;
  if (NameSearch search; !clauses.has_parentheses && names_.prefers_columns_to_keywords &&
                         resolve_name(call, call.name, scope, search)) {
    bound.function = {.kind = FunctionKind::Scalar, .determinism = Determinism::Deterministic};
    return;
  }
  const bool is_built_in = bind_call_name(call, scope);
  const FunctionKind kind =
      is_built_in ? functions_.classify_call(call, result_).kind : FunctionKind::Unknown;
  const bool was_in_aggregate = is_in_aggregate_;
  is_in_aggregate_ = is_in_aggregate_ || kind == FunctionKind::Unknown ||
                     (kind == FunctionKind::Aggregate && !clauses.window);
  bind_arguments(call, kind, scope);
  for (const ast::SortKey& key : clauses.order_by) {
    bind_child(call, key.expression, scope);
  }
  bind_child(call, clauses.filter, scope);
  is_in_aggregate_ = was_in_aggregate;
  if (clauses.window) {
    bind_window(&call, *clauses.window, scope);
  }

  bound.type = unknown_type_;
  bound.function = apply_call_clauses(
      call, is_built_in ? functions_.classify_call(call, result_) : FunctionClass());
  if (is_built_in && bound.resolution.kind == ResolutionKind::None) {
    bound.type = store_type(functions_.infer_result_type(call, result_));
  }
  switch (bound.function.kind) {
    case FunctionKind::Aggregate:
      bound.contains_aggregate = true;
      get_bound(*query_stack_.back()).is_aggregated = true;
      break;
    case FunctionKind::Window:
      bound.contains_window = true;
      break;
    case FunctionKind::Table:
    case FunctionKind::Unknown:
      bound.may_return_rows = true;
      break;
    case FunctionKind::Scalar:
      break;
  }
}

/// Resolves the `x` of `x.lower()`. Returns whether the name can be that of a built-in function.
bool Binder::bind_call_name(const ast::Expression& call, const Scope& scope) {
  if (call.name.size() <= 1 ||
      functions_.is_built_in_schema(call.name[call.name.size() - 2].name)) {
    return true;
  }
  NameSearch search;
  return names_.has_method_calls &&
         resolve_name(call, std::span(call.name).first(call.name.size() - 1), scope, search);
}

void Binder::bind_arguments(const ast::Expression& call, FunctionKind kind, const Scope& scope) {
  // A macro may use a bare word in any way, and a function that reads files takes it as a string.
  const bool accepts_words =
      kind == FunctionKind::Unknown ||
      (kind == FunctionKind::Table &&
       functions_.classify_call(call, result_).determinism != Determinism::Deterministic);
  for (const ast::Expression* argument : call.operands) {
    if (argument->kind != Kind::Lambda && !is_row_count_star(call, *argument)) {
      const ScopedLeniency leniency(*this, accepts_words);
      bind_child(call, argument, scope);
    }
  }
  for (const ast::Expression* argument : call.operands) {
    if (argument->kind == Kind::Lambda) {
      bind_lambda(*argument, &call, scope);
    }
  }
}

/// `call` is null for a window of the `window` clause.
void Binder::bind_window(const ast::Expression* call, const ast::Window& window,
                         const Scope& scope) {
  ast::Expressions children = window.partition_by;
  for (const ast::SortKey& key : window.order_by) {
    children.push_back(key.expression);
  }
  if (window.frame) {
    children.insert(children.end(), {window.frame->start.offset, window.frame->end.offset});
  }
  for (const ast::Expression* child : children) {
    if (child != nullptr) {
      bind_child(call != nullptr ? *call : *child, child, scope);
    }
  }
}

FunctionClass Binder::apply_call_clauses(const ast::Expression& call,
                                         FunctionClass function) const {
  bool is_ordered = !call.call->order_by.empty();
  for (const ast::Window* window : get_windows(call, result_)) {
    function.kind = FunctionKind::Window;
    is_ordered = is_ordered || !window->order_by.empty();
    const bool counts_rows =
        window->frame && window->frame->unit == ast::FrameUnit::Rows &&
        std::ranges::any_of(
            std::array{window->frame->start, window->frame->end}, [](const ast::FrameBound& bound) {
              return bound.offset != nullptr || bound.kind == ast::BoundKind::CurrentRow;
            });
    if (counts_rows && function.determinism == Determinism::Deterministic) {
      function.determinism = Determinism::OrderDependent;
    }
  }
  if (is_ordered && function.determinism == Determinism::OrderDependent) {
    function.determinism = Determinism::Deterministic;
    function.depends_on_ties = true;
  }
  return function;
}

}  // namespace drumlin::binding

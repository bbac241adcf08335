#include <fmt/format.h>

#include "jinja/engine/activation.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/loop.h"
#include "jinja/engine/native_output.h"
#include "jinja/engine/source_recorder.h"
#include "value/operations.h"
#include "value/python/limits.h"

namespace drumlin::engine {
namespace {

struct LoopFinalizer {
  void operator()(LoopObject* loop) const { loop->finish_loop(); }
};

}  // namespace

void Activation::enter_scope(const Scope& scope) {
  for (const Initializer& initializer : scope.initializers) {
    Slot& variable = frame_->slots[initializer.slot];
    if (initializer.initial_value == Initializer::InitialValue::Outer) {
      variable = get_slot(initializer.outer);
    } else {
      const bool global = initializer.initial_value == Initializer::InitialValue::Globals;
      variable.state = global ? Slot::State::UnresolvedGlobal : Slot::State::Unassigned;
    }
  }
}

Activation::ControlFlow Activation::execute_statements(const Scope& scope) {
  enter_scope(scope);
  return execute_statements(scope.statements);
}

Activation::ControlFlow Activation::execute_statements(const std::vector<Statement*>& statements) {
  for (const Statement* statement : statements) {
    if (const ControlFlow next = execute_statements(*statement); next != ControlFlow::Next) {
      return next;
    }
  }
  return ControlFlow::Next;
}

Activation::ControlFlow Activation::execute_statements(const Statement& statement) {
  switch (statement.kind) {
    case StatementKind::Text:
      if (recorder_ != nullptr) {
        recorder_->record_text(text_.size(), statement.source_text);
      }
      text_ += statement.text;
      check_text_size(text_.size());
      if (native_ != nullptr && capture_depth_ == 0) {
        native_->add_text();
      }
      return ControlFlow::Next;
    case StatementKind::Output:
      write_value(evaluate_node(*statement.value), *statement.value);
      break;
    case StatementKind::Do:
      evaluate_node(*statement.value);
      break;
    case StatementKind::If:
      return execute_if_statement(statement);
    case StatementKind::For:
      return execute_for_statement(statement);
    case StatementKind::Set:
      assign_target(*statement.target, evaluate_node(*statement.value));
      break;
    case StatementKind::SetBlock:
    case StatementKind::FilterBlock:
      return execute_capture_block(statement);
    case StatementKind::With:
      assign_target(*statement.target, evaluate_node(*statement.value));
      return returning_ ? ControlFlow::Return : execute_statements(*statement.scope);
    case StatementKind::Macro:
      define_macro(statement);
      break;
    case StatementKind::CallBlock:
      write_value(evaluate_call(*statement.value, statement.function.get()), *statement.value);
      break;
    case StatementKind::Break:
      return ControlFlow::Break;
    case StatementKind::Continue:
      return ControlFlow::Continue;
  }
  return get_control_flow();
}

void Activation::write_value(const Value& value, const Expression& origin) {
  if (!try_set_position(origin)) {
    return;
  }
  const std::size_t start = text_.size();
  append_text(text_, value);
  if (recorder_ != nullptr) {
    recorder_->record_value(start, std::string_view(text_).substr(start), origin.position);
  }
  if (native_ != nullptr && capture_depth_ == 0) {
    native_->add_value(value, origin);
  }
}

Activation::ControlFlow Activation::execute_if_statement(const Statement& statement) {
  for (const Branch& branch : statement.branches) {
    const bool taken = branch.test == nullptr || evaluate_node(*branch.test).is_truthy();
    if (returning_) {
      return ControlFlow::Return;
    }
    if (taken) {
      return execute_statements(branch.statements);
    }
  }
  return ControlFlow::Next;
}

Activation::ControlFlow Activation::execute_capture_block(const Statement& statement) {
  const std::size_t start = text_.size();
  ++capture_depth_;
  const ControlFlow next = execute_statements(*statement.scope);
  --capture_depth_;
  captured_ = std::string_view(text_).substr(start);
  if (recorder_ != nullptr) {
    recorder_->record_capture(start, std::string_view(text_).substr(start));
  }
  text_.resize(start);
  if (next != ControlFlow::Next) {
    return next;
  }
  if (statement.target != nullptr) {
    assign_target(*statement.target, evaluate_node(*statement.value));
  } else {
    write_value(evaluate_node(*statement.value), *statement.value);
  }
  return get_control_flow();
}

Cursor Activation::make_filtered_cursor(const Loop& loop, Cursor items) {
  return [this, &loop, items = std::move(items)]() -> std::optional<Value> {
    check_stack();
    while (!returning_) {
      std::optional<Value> item = items();
      if (!item) {
        break;
      }
      count_step();
      assign_target(*loop.filter_target, *item);
      if (evaluate_node(*loop.filter).is_truthy()) {
        return evaluate_node(*loop.filter_target);
      }
    }
    return std::nullopt;
  };
}

Activation::ControlFlow Activation::execute_for_statement(const Statement& statement) {
  const Value items = evaluate_node(*statement.value);
  if (!try_set_position(*statement.value)) {
    return ControlFlow::Return;
  }
  if (!statement.loop->recursive) {
    return execute_loop(statement, items, 0);
  }
  const Value text = render_loop_level(statement, items, 0);
  write_value(text, *statement.target);
  return get_control_flow();
}

Activation::ControlFlow Activation::execute_loop(const Statement& statement, const Value& items,
                                                 std::int64_t depth) {
  const Loop& loop = *statement.loop;
  Cursor next =
      loop.filter != nullptr ? make_filtered_cursor(loop, make_cursor(items)) : make_cursor(items);
  Value variable;
  std::unique_ptr<LoopObject, LoopFinalizer> loop_object;
  if (loop.variable != nullptr) {
    loop_object.reset(
        new LoopObject(std::move(next), loop.filter != nullptr ? Value() : items, depth));
    variable = Value(static_cast<Object*>(loop_object.get()));
    next = [state = loop_object.get()] { return state->advance_loop(); };
    if (loop.recursive) {
      loop_object->recurse = [this, &statement, depth](const Value& inner) {
        return render_loop_level(statement, inner, depth + 1);
      };
    }
    assign_target(*loop.variable, variable);
  }
  // As in Jinja, `else` runs unless an iteration reached the end of the body.
  bool completed_iteration = false;
  while (std::optional<Value> item = next()) {
    count_step();
    assign_target(*statement.target, std::move(*item));
    const ControlFlow body_flow = execute_statements(loop.body);
    if (body_flow == ControlFlow::Break || body_flow == ControlFlow::Return) {
      break;
    }
    completed_iteration = completed_iteration || body_flow == ControlFlow::Next;
    try_set_position(*statement.value);
  }
  return returning_ || completed_iteration ? get_control_flow()
                                           : execute_statements(loop.else_body);
}

// In dbt, a macro defined inside a template is accessible only by its prefixed name, and a `return`
// propagates through it. Here the unprefixed name is defined too, unless it would shadow a global.
void Activation::define_macro(const Statement& statement) {
  const Expression& unprefixed = *statement.target->operands[0];
  if (globals_.lookup_name(unprefixed.name).is_undefined()) {
    assign_target(unprefixed, make_closure(*statement.function, true));
  }
  assign_target(*statement.target->operands[1], make_closure(*statement.function, false));
}

void Activation::assign_target(const Expression& target, Value value) {
  if (target.kind == ExpressionKind::Name) {
    frame_->slots[target.address.slot] = {std::move(value), Slot::State::Assigned};
  } else if (!try_set_position(target)) {
    return;
  } else if (target.kind == ExpressionKind::Tuple) {
    unpack_tuple(target, value);
  } else {
    set_namespace_attribute(read_variable(*target.operands[0]), target.name, std::move(value));
  }
}

void Activation::unpack_tuple(const Expression& target, const Value& value) {
  const std::size_t expected = target.operands.size();
  const Cursor next = make_cursor(value);
  List items;
  while (std::optional<Value> item = next()) {
    if (items.size() == expected) {
      throw Error(fmt::format("too many values to unpack (expected {})", expected));
    }
    items.push_back(std::move(*item));
  }
  if (items.size() < expected) {
    throw Error(
        fmt::format("not enough values to unpack (expected {}, got {})", expected, items.size()));
  }
  for (std::size_t index = 0; index < expected; ++index) {
    assign_target(*target.operands[index], std::move(items[index]));
  }
}

}  // namespace drumlin::engine

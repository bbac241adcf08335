#include <span>
#include <unordered_map>

#include "jinja/engine/syntax_tree.h"

// A name refers to one variable throughout a scope, regardless of the order of its reads and
// assignments. Each scope is therefore traversed twice: first to collect its names, then to bind
// them and resolve inner scopes.
namespace drumlin::engine {
namespace {

using Kind = ExpressionKind;
using InitialValue = Initializer::InitialValue;

class Resolver {
 public:
  /// Creates the outermost scope of a frame. `slot_count` is incremented for each slot allocated.
  Resolver(Program& program, const Resolver* outer, std::uint32_t& slot_count)
      : program_(program),
        outer_(outer),
        slot_count_(slot_count),
        frame_depth_(outer == nullptr ? 0 : outer->frame_depth_ + 1) {}

  void resolve_function(Function& function) {
    for (Expression* special : {function.caller, function.varargs, function.kwargs}) {
      declare_parameter(special);
    }
    for (const Parameter& parameter : function.parameters) {
      declare_parameter(parameter.name);
    }
    for (const Parameter& parameter : function.parameters) {
      collect_reads(parameter.default_value);
    }
    resolve_scope(function.body);
    for (const Parameter& parameter : function.parameters) {
      bind_names(parameter.default_value, false);
    }
  }

 private:
  struct Variable {
    std::uint32_t slot = 0;
    bool is_reset_on_entry = false;
  };

  /// An inner scope in the same frame.
  explicit Resolver(const Resolver* outer)
      : program_(outer->program_),
        outer_(outer),
        slot_count_(outer->slot_count_),
        frame_depth_(outer->frame_depth_) {}

  std::optional<Address> find_address(std::string_view name) const {
    for (const Resolver* scope = this; scope != nullptr; scope = scope->outer_) {
      if (const auto found = scope->variables_.find(name); found != scope->variables_.end()) {
        return Address{.frame_distance = frame_depth_ - scope->frame_depth_,
                       .slot = found->second.slot};
      }
    }
    return std::nullopt;
  }

  void declare_parameter(Expression* target) {
    if (target == nullptr) {
      return;
    }
    if (target->kind == Kind::Name) {
      variables_.try_emplace(target->name, Variable{slot_count_++, true});
      target->address = *find_address(target->name);
    }
    for (Expression* item : target->operands) {
      declare_parameter(item);
    }
  }

  // A slot initially resolves to the global of the same name, so a read-only variable needs no
  // initializer.
  void collect_reads(const Expression* expression) {
    if (expression == nullptr) {
      return;
    }
    if (expression->kind == Kind::Name && !find_address(expression->name)) {
      variables_.emplace(expression->name, Variable{slot_count_++, false});
    }
    for (const Expression* operand : expression->operands) {
      collect_reads(operand);
    }
  }

  void collect_assignment(const Expression& target, bool conditional) {
    if (target.kind == Kind::Attribute) {
      collect_reads(&target);
    } else if (target.kind == Kind::Tuple) {
      for (const Expression* item : target.operands) {
        collect_assignment(*item, conditional);
      }
    } else if (const auto local = variables_.find(target.name); local == variables_.end()) {
      Initializer initializer{
          .slot = slot_count_++,
          .initial_value = conditional ? InitialValue::Globals : InitialValue::Unassigned};
      if (const auto outer = find_address(target.name)) {
        initializer.initial_value = InitialValue::Outer;
        initializer.outer = *outer;
      }
      initializers_.push_back(initializer);
      variables_.emplace(target.name, Variable{initializer.slot, true});
    } else if (!std::exchange(local->second.is_reset_on_entry, true)) {
      initializers_.push_back({.slot = local->second.slot, .initial_value = InitialValue::Globals});
    }
  }

  void collect_names(std::span<Statement* const> statements, bool conditional) {
    for (const Statement* statement : statements) {
      const StatementKind kind = statement->kind;
      if (kind != StatementKind::SetBlock) {
        collect_reads(statement->value);
      }
      if (kind == StatementKind::Set || kind == StatementKind::SetBlock) {
        collect_assignment(*statement->target, conditional);
      } else if (kind == StatementKind::Macro) {
        collect_assignment(*statement->target, true);
      }
      for (const Branch& branch : statement->branches) {
        collect_reads(branch.test);
        collect_names(branch.statements, true);
      }
    }
  }

  void bind_names(Expression* expression, bool conditional) {
    if (expression == nullptr) {
      return;
    }
    const Kind kind = expression->kind;
    if (kind == Kind::Name) {
      expression->address = *find_address(expression->name);
    } else if ((kind == Kind::Filter || kind == Kind::Test) && expression->builtin == nullptr &&
               !conditional && program_.unknown_builtin == nullptr) {
      program_.unknown_builtin = expression;
    }
    for (Expression* operand : expression->operands) {
      bind_names(operand, conditional || kind == Kind::Conditional);
    }
  }

  void bind_names(std::span<Statement* const> statements, bool conditional) {
    for (Statement* statement : statements) {
      bind_names(*statement, conditional);
    }
  }

  void bind_names(Statement& statement, bool conditional) {
    if (statement.kind == StatementKind::With) {
      bind_names(statement.value, conditional);
      Resolver inner(this);
      inner.declare_parameter(statement.target);
      inner.resolve_scope(*statement.scope);
    } else if (statement.scope) {
      Resolver(this).resolve_scope(*statement.scope, statement.value);
      bind_names(statement.target, conditional);
    } else if (statement.loop) {
      bind_names(statement.value, conditional);
      if (statement.loop->recursive) {
        Resolver(program_, this, statement.loop->slot_count).resolve_loop(statement);
      } else {
        resolve_loop(statement);
      }
    } else {
      bind_names(statement.value, conditional);
      bind_names(statement.target, conditional);
    }
    if (statement.function) {
      Resolver(program_, this, statement.function->slot_count)
          .resolve_function(*statement.function);
    }
    for (const Branch& branch : statement.branches) {
      bind_names(branch.test, true);
      bind_names(branch.statements, true);
    }
  }

  void resolve_loop(Statement& statement) const {
    Loop& loop = *statement.loop;
    Resolver filter(this);
    filter.declare_parameter(loop.filter_target);
    filter.collect_reads(loop.filter);
    filter.bind_names(loop.filter, false);

    Resolver body(this);
    body.declare_parameter(loop.variable);
    body.declare_parameter(statement.target);
    body.resolve_scope(loop.body);
    Resolver(this).resolve_scope(loop.else_body);
  }

  /// `trailing_expression` is evaluated inside `scope`, after its statements.
  void resolve_scope(Scope& scope, Expression* trailing_expression = nullptr) {
    collect_names(scope.statements, false);
    collect_reads(trailing_expression);
    scope.initializers = std::move(initializers_);
    bind_names(scope.statements, false);
    bind_names(trailing_expression, false);
  }

  Program& program_;
  const Resolver* outer_;
  std::uint32_t& slot_count_;
  std::uint32_t frame_depth_;
  std::unordered_map<std::string_view, Variable> variables_;
  std::vector<Initializer> initializers_;
};

}  // namespace

void resolve_names(Program& program) {
  Resolver(program, nullptr, program.main.slot_count).resolve_function(program.main);
}

}  // namespace drumlin::engine

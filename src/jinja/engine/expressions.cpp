#include <fmt/format.h>

#include <algorithm>
#include <typeinfo>

#include "jinja/engine/activation.h"
#include "jinja/engine/builtins.h"
#include "value/operations.h"
#include "value/python/errors.h"

namespace drumlin::engine {
namespace {

using Kind = ExpressionKind;

Value make_undefined_variable(std::string_view name) {
  return Value::make_undefined(describe_undefined_name(name));
}

void add_named_argument(Arguments& arguments, std::string_view name, Value value) {
  if (std::ranges::any_of(arguments.named,
                          [&](const auto& argument) { return argument.first == name; })) {
    throw Error(fmt::format("got multiple values for keyword argument '{}'", name));
  }
  arguments.named.emplace_back(name, std::move(value));
}

void spread_arguments(Arguments& arguments, Kind kind, const Value& value) {
  if (kind == Kind::Spread) {
    arguments.positional.append_range(to_list(value));
    return;
  }
  if (!is_mapping(value)) {
    require_defined(value);
    throw Error(fmt::format("argument after ** must be a mapping, not {}", value.get_type_name()));
  }
  for (const auto& [key, item] : to_dict(value)) {
    add_named_argument(arguments, key.as_string(), item);
  }
}

}  // namespace

Slot& Activation::get_slot(Address address) const {
  Frame* frame = frame_.get();
  for (std::uint32_t hop = 0; hop < address.frame_distance; ++hop) {
    frame = frame->outer.get();
  }
  return frame->slots[address.slot];
}

Value Activation::read_variable(const Expression& name) {
  Slot& variable = get_slot(name.address);
  if (variable.state == Slot::State::UnresolvedGlobal) {
    try_set_position(name);
    Value found = globals_.lookup_name(name.name);
    if (found.is_undefined()) {
      found = find_global(name.name);
    }
    const Slot::State state =
        found.is_undefined() ? Slot::State::Unassigned : Slot::State::Assigned;
    variable = {std::move(found), state};
  }
  return variable.state == Slot::State::Assigned ? variable.value
                                                 : make_undefined_variable(name.name);
}

Value Activation::evaluate_node(const Expression& expression) {
  if (returning_) {
    return {};
  }
  switch (expression.kind) {
    case Kind::Constant:
      return expression.constant;
    case Kind::Name:
      return read_variable(expression);
    case Kind::List:
    case Kind::Tuple:
    case Kind::Dict:
      return evaluate_collection(expression);
    case Kind::Attribute:
    case Kind::Not:
    case Kind::Negative:
    case Kind::Positive:
      return evaluate_unary_expression(expression);
    case Kind::Item:
    case Kind::Arithmetic:
      return evaluate_binary_expression(expression);
    case Kind::Slice:
      return evaluate_slice(expression);
    case Kind::Call:
      return evaluate_call(expression);
    case Kind::Filter:
    case Kind::Test:
      return evaluate_builtin(expression);
    case Kind::Captured:
      return std::move(captured_);
    case Kind::Concat:
      return evaluate_concatenation(expression);
    case Kind::Compare:
      return evaluate_comparison(expression);
    case Kind::And:
    case Kind::Or:
    case Kind::Conditional:
      return evaluate_short_circuit(expression);
    case Kind::Named:
    case Kind::Spread:
    case Kind::SpreadNamed:
    case Kind::ComparisonOperand:
      break;
  }
  return evaluate_node(*expression.operands[0]);
}

Value Activation::evaluate_collection(const Expression& expression) {
  List items;
  items.reserve(expression.operands.size());
  for (const Expression* operand : expression.operands) {
    items.push_back(evaluate_node(*operand));
  }
  return try_set_position(expression) ? make_collection(expression.kind, std::move(items))
                                      : Value();
}

Value Activation::evaluate_unary_expression(const Expression& expression) {
  Value operand = evaluate_node(*expression.operands[0]);
  if (!try_set_position(expression)) {
    return {};
  }
  if (expression.kind == Kind::Attribute) {
    return evaluate_attribute_access(operand, expression.name);
  }
  if (expression.kind == Kind::Not) {
    return !operand.is_truthy();
  }
  require_defined(operand);
  return expression.kind == Kind::Negative ? negate_value(operand)
                                           : negate_value(negate_value(operand));
}

Value Activation::evaluate_binary_expression(const Expression& expression) {
  const Value left = evaluate_node(*expression.operands[0]);
  const Value right = evaluate_node(*expression.operands[1]);
  if (!try_set_position(expression)) {
    return {};
  }
  return expression.kind == Kind::Item ? evaluate_item_access(left, right)
                                       : apply_operator(expression.operation, left, right);
}

Value Activation::evaluate_slice(const Expression& expression) {
  Value owner = evaluate_node(*expression.operands[0]);
  const Value start = evaluate_node(*expression.operands[1]);
  const Value stop = evaluate_node(*expression.operands[2]);
  const Value step = evaluate_node(*expression.operands[3]);
  if (!try_set_position(expression) || is_allowed_undefined(owner)) {
    return owner;
  }
  for (const Value* bound : {&start, &stop, &step}) {
    require_defined(*bound);
  }
  return get_slice(owner, start, stop, step);
}

Value Activation::evaluate_concatenation(const Expression& expression) {
  std::string text;
  for (const Expression* operand : expression.operands) {
    append_text(text, evaluate_node(*operand));
  }
  return text;
}

Value Activation::evaluate_comparison(const Expression& expression) {
  Value left = evaluate_node(*expression.operands[0]);
  for (const Expression* link : std::span(expression.operands).subspan(1)) {
    Value right = evaluate_node(*link->operands[0]);
    if (!try_set_position(*link) || !satisfies_comparison(link->comparison, left, right)) {
      return false;
    }
    left = std::move(right);
  }
  return true;
}

Value Activation::evaluate_short_circuit(const Expression& expression) {
  const std::vector<Expression*>& operands = expression.operands;
  Value first = evaluate_node(*operands[0]);
  const bool is_true = first.is_truthy();
  if (expression.kind != Kind::Conditional) {
    return is_true == (expression.kind == Kind::And) ? evaluate_node(*operands[1]) : first;
  }
  if (!is_true && operands.size() == 2) {
    return Value::make_undefined("an inline 'if' was false and has no 'else'");
  }
  return evaluate_node(*operands[is_true ? 1 : 2]);
}

Value Activation::evaluate_builtin(const Expression& expression) {
  const Value input = evaluate_node(*expression.operands[0]);
  const Arguments arguments = evaluate_arguments(expression);
  if (!try_set_position(expression)) {
    return {};
  }
  if (expression.builtin == nullptr) {
    throw make_unknown_builtin_error(expression.kind, expression.name);
  }
  return expression.builtin(input, arguments);
}

Arguments Activation::evaluate_arguments(const Expression& expression, const Function* block) {
  Arguments arguments;
  const auto argument_nodes = std::span(expression.operands).subspan(1);
  arguments.positional.reserve(argument_nodes.size());
  const auto add_caller = [&] {
    if (block != nullptr && try_set_position(expression)) {
      add_named_argument(arguments, "caller", make_closure(*std::exchange(block, nullptr), false));
    }
  };
  for (const Expression* argument : argument_nodes) {
    if (argument->kind == Kind::SpreadNamed) {
      add_caller();
    }
    Value value = evaluate_node(*argument);
    if (argument->kind == Kind::Named) {
      arguments.named.emplace_back(argument->name, std::move(value));
    } else if (argument->kind != Kind::Spread && argument->kind != Kind::SpreadNamed) {
      arguments.positional.push_back(std::move(value));
    } else if (try_set_position(*argument)) {
      spread_arguments(arguments, argument->kind, value);
    }
  }
  add_caller();
  return arguments;
}

Value Activation::evaluate_call(const Expression& expression, const Function* block) {
  const Expression& callee = *expression.operands[0];
  const bool is_return = callee.kind == Kind::Name && callee.name == "return" &&
                         get_slot(callee.address).state == Slot::State::UnresolvedGlobal;
  const bool is_method = callee.kind == Kind::Attribute;
  Value target = is_return ? Value() : evaluate_node(is_method ? *callee.operands[0] : callee);
  // Methods of strings, lists and dicts are called without binding. If undefined values are
  // allowed, the lookup is needed so that a missing method yields undefined.
  const bool is_direct = is_method &&
                         (target.is_string() || target.is_list() || target.is_dict()) &&
                         !allows_undefined();
  if (is_method && !is_direct && try_set_position(callee)) {
    target = evaluate_attribute_access(target, callee.name);
  }
  const Arguments arguments = evaluate_arguments(expression, block);
  if (!try_set_position(expression)) {
    return {};
  }
  if (is_return) {
    return start_return(arguments.bind_parameters("return", {"data"})[0]);
  }
  return is_direct ? call_method(target, callee.name, arguments)
                   : invoke_callable(target, arguments);
}

Value Activation::invoke_callable(const Value& function, const Arguments& arguments) {
  if (!function.is_object()) {
    return is_allowed_undefined(function) ? function : drumlin::call_value(function, arguments);
  }
  Object& object = function.as_object();
  if (typeid(object) == typeid(Closure)) {
    return call_closure(static_cast<Closure&>(object), arguments);
  }
  if (is_return_function(object)) {
    return start_return(arguments.bind_parameters("return", {"data"})[0]);
  }
  return object.call_object(arguments);
}

}  // namespace drumlin::engine

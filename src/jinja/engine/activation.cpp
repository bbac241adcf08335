#include "jinja/engine/activation.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/deterministic_render.h"
#include "common/interrupt.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/source_text.h"

namespace drumlin::engine {
namespace {

constexpr int max_call_depth = 1000;
/// Half of a thread's stack. The rest is reserved for the host and for calls between two stack
/// checks.
constexpr std::ptrdiff_t max_stack_bytes = std::ptrdiff_t{4} << 20;
constexpr std::size_t max_trace_size = 40;

thread_local Activation* innermost_activation = nullptr;

const char* get_stack_address() { return static_cast<const char*>(__builtin_frame_address(0)); }

/// Cancels a long render after SIGINT or SIGTERM. Short renders, such as the query comment, are
/// needed for a graceful shutdown. A render under `ScopedDeterministicRender` is exempt because an
/// error would change its fingerprint.
void throw_if_interrupted() {
  constexpr std::size_t max_steps_after_interrupt = 10'000;
  thread_local std::size_t step_count = 0;
  if (is_interrupted() && ScopedDeterministicRender::get_current_scope() == nullptr &&
      ++step_count % max_steps_after_interrupt == 0) {
    throw Error("cancelled").with_kind(ErrorKind::Runtime);
  }
}

[[noreturn]] void throw_recursion_error() {
  throw Error("maximum recursion depth exceeded")
      .with_hint("check for a macro with unbounded recursion");
}

}  // namespace

Globals& Closure::get_globals() const {
  if (frame->globals == nullptr) {
    throw Error(fmt::format(
        "macro '{}' cannot be called once the template that defines it has ended", function->name));
  }
  return *frame->globals;
}

Value Closure::call_object(const Arguments& arguments) {
  return Activation(program, get_globals(), function->slot_count, frame)
      .call_function(*function, arguments);
}

Value Closure::get_attribute(std::string_view name) {
  if (name == "arguments") {
    List names;
    for (const Parameter& parameter : function->parameters) {
      names.emplace_back(parameter.name->name);
    }
    return Value::make_tuple(std::move(names));
  }
  return Dict{{"name", function->name},
              {"caller", function->caller != nullptr},
              {"catch_varargs", function->varargs != nullptr},
              {"catch_kwargs", function->kwargs != nullptr}}
      .get_value(name);
}

std::string Closure::to_repr() {
  return function->name == "caller" ? "<Macro anonymous>"
                                    : fmt::format("<Macro '{}'>", function->name);
}

Activation::Activation(const ProgramPtr& program, Globals& globals, std::uint32_t slot_count,
                       FramePtr outer)
    : program_(program),
      globals_(globals),
      caller_(innermost_activation),
      root_(caller_ != nullptr && &caller_->globals_ == &globals ? caller_->root_ : this),
      stack_start_(caller_ != nullptr ? caller_->stack_start_ : get_stack_address()),
      depth_(caller_ != nullptr ? caller_->depth_ + 1 : 0),
      frame_(std::make_shared<Frame>(std::vector<Slot>(slot_count), std::move(outer), &globals)),
      position_(program->start) {
  if (depth_ > max_call_depth) {
    throw_recursion_error();
  }
  check_stack();
  if (root_ == this) {
    remaining_steps_ = globals.get_step_limit();
  } else {
    count_step();
  }
  innermost_activation = this;
}

Activation::~Activation() {
  innermost_activation = caller_;
  if (frame_.use_count() > 1) {
    root_->captured_frames_.push_back(std::move(frame_));
  }
  for (const FramePtr& frame : captured_frames_) {
    frame->globals = nullptr;
    frame->outer.reset();
    frame->slots.clear();
  }
}

Activation* Activation::get_current_activation() { return innermost_activation; }

Location Activation::get_location() const {
  return get_source_location(*program_->source, position_);
}

void Activation::check_stack() const {
  if (stack_start_ - get_stack_address() > max_stack_bytes) {
    throw_recursion_error();
  }
}

void Activation::count_step() {
  throw_if_interrupted();
  if (root_->remaining_steps_ == 1) {
    throw Error(fmt::format("this render takes more than {} steps", globals_.get_step_limit()));
  }
  root_->remaining_steps_ -= root_->remaining_steps_ > 0 ? 1 : 0;
}

void Activation::annotate_error(Error& error, std::string_view macro) const {
  error.kind = error.kind.value_or(ErrorKind::Compilation);
  const bool has_no_location = error.location.file.empty() && error.location.line == 0;
  if (has_no_location) {
    set_error_location(error, *program_->source, position_);
  }
  if (macro.empty()) {
    if (!has_no_location) {
      error.trace.push_back("called from " + get_location().to_string());
    }
  } else if (error.trace.size() < max_trace_size) {
    error.trace.push_back(fmt::format("in macro {} ({})", macro, get_location().to_string()));
  } else if (error.trace.size() == max_trace_size) {
    error.trace.emplace_back("in further macros");
  }
}

void Activation::reject_return_outside_macro() {
  if (returning_) {
    throw Error("return() can only be used inside a macro");
  }
}

std::string Activation::render_program(NativeOutput* native, SourceRecorder* recorder) {
  native_ = native;
  recorder_ = recorder;
  try {
    execute_statements(program_->main.body);
    reject_return_outside_macro();
  } catch (Error& error) {
    annotate_error(error, "");
    throw;
  }
  return std::move(text_);
}

Value Activation::evaluate_standalone_expression(const Expression& expression) {
  try {
    Value value = evaluate_node(expression);
    reject_return_outside_macro();
    return value;
  } catch (Error& error) {
    annotate_error(error, "");
    throw;
  }
}

Value Activation::call_function(const Function& function, const Arguments& arguments) {
  // An argument binding error is reported at the location of the calling template, if there is one.
  bool started = caller_ == nullptr;
  try {
    bind_arguments(function, arguments);
    started = true;
    enter_scope(function.body);
    for (const Parameter& parameter : function.parameters) {
      if (parameter.default_value != nullptr &&
          get_slot(parameter.name->address).state == Slot::State::Unassigned) {
        assign_target(*parameter.name, evaluate_node(*parameter.default_value));
      }
    }
    if (!returning_) {
      execute_statements(function.body.statements);
    }
  } catch (Error& error) {
    if (started) {
      annotate_error(error, function.name);
    }
    throw;
  }
  return take_result();
}

void Activation::bind_arguments(const Function& function, const Arguments& arguments) {
  const List& positional_arguments = arguments.positional;
  const std::size_t count = function.parameters.size();
  for (std::size_t index = 0; index < count; ++index) {
    get_slot(function.parameters[index].name->address) =
        index < positional_arguments.size()
            ? Slot{positional_arguments[index], Slot::State::Assigned}
            : Slot{.state = Slot::State::Unassigned};
  }
  if (function.varargs != nullptr) {
    const auto rest =
        std::span(positional_arguments).subspan(std::min(count, positional_arguments.size()));
    assign_target(*function.varargs, Value::make_tuple(List(rest.begin(), rest.end())));
  } else if (positional_arguments.size() > count) {
    throw Error(fmt::format("macro '{}' takes not more than {} argument(s)", function.name, count));
  }
  if (function.caller != nullptr) {
    get_slot(function.caller->address).state = Slot::State::Unassigned;
  }
  if (function.kwargs != nullptr || !arguments.named.empty()) {
    bind_named_arguments(function, arguments);
  }
}

void Activation::bind_named_arguments(const Function& function, const Arguments& arguments) {
  const auto unbound_parameters =
      std::span(function.parameters)
          .subspan(std::min(function.parameters.size(), arguments.positional.size()));
  Dict extra_keywords;
  for (const auto& [name, value] : arguments.named) {
    const auto match = std::ranges::find_if(unbound_parameters, [&](const Parameter& parameter) {
      return parameter.name->name == name;
    });
    if (match != unbound_parameters.end()) {
      assign_target(*match->name, value);
    } else if (name == "caller" && function.caller != nullptr) {
      assign_target(*function.caller,
                    value.is_none() ? Value::make_undefined("No caller defined") : value);
    } else if (function.kwargs != nullptr) {
      extra_keywords.set_value(name, value);
    } else {
      throw Error(fmt::format("macro '{}' takes no keyword argument '{}'", function.name, name));
    }
  }
  if (function.kwargs != nullptr) {
    assign_target(*function.kwargs, std::move(extra_keywords));
  }
}

Value Activation::make_closure(const Function& function, bool stops_return) {
  auto* closure = new Closure;
  Value owner(static_cast<Object*>(closure));
  closure->program = program_;
  closure->function = &function;
  closure->frame = frame_;
  closure->stops_return = stops_return;
  return owner;
}

Value Activation::start_return(Value result) {
  returned_ = std::move(result);
  returning_ = true;
  return {};
}

Value Activation::call_closure(const Closure& closure, const Arguments& arguments) {
  Activation callee(closure.program, closure.get_globals(), closure.function->slot_count,
                    closure.frame);
  Value value = callee.call_function(*closure.function, arguments);
  return callee.returning_ && !closure.stops_return ? start_return(std::move(value)) : value;
}

Value Activation::render_loop_level(const Statement& statement, const Value& items,
                                    std::int64_t depth) {
  Activation level(program_, globals_, statement.loop->slot_count,
                   depth == 0 ? frame_ : frame_->outer);
  level.position_ = statement.value->position;
  try {
    level.execute_loop(statement, items, depth);
  } catch (Error& error) {
    if (error.location.line == 0) {
      level.annotate_error(error, "");
    }
    throw;
  }
  return level.returning_ ? start_return(level.take_result()) : level.take_result();
}

}  // namespace drumlin::engine

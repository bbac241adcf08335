#include "jinja/template.h"

#include <algorithm>
#include <mutex>

#include "jinja/engine/activation.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/native_output.h"
#include "jinja/engine/source_recorder.h"
#include "jinja/engine/source_text.h"

namespace drumlin {
namespace {

using namespace engine;
using Kind = ExpressionKind;

void reject_unknown_builtin(const Program& program) {
  if (const Expression* unknown = program.unknown_builtin) {
    Error error = make_unknown_builtin_error(unknown->kind, unknown->name);
    set_error_location(error, *program.source, unknown->position);
    throw std::move(error);
  }
}

Arguments get_constant_arguments(const Expression& call) {
  Arguments constants;
  for (const Expression* argument : std::span(call.operands).subspan(1)) {
    if (argument->kind == Kind::Named) {
      constants.named.emplace_back(argument->name,
                                   evaluate_literal(*argument->operands[0]).value_or(Value()));
    } else if (argument->kind != Kind::Spread && argument->kind != Kind::SpreadNamed) {
      constants.positional.push_back(evaluate_literal(*argument).value_or(Value()));
    }
  }
  return constants;
}

std::vector<CallSite> find_call_sites(const Program& program) {
  std::vector<const Expression*> calls;
  for (const Expression& expression : program.expressions) {
    if (expression.kind == Kind::Call) {
      calls.push_back(&expression);
    }
  }
  std::ranges::stable_sort(calls, {}, &Expression::position);
  std::vector<CallSite> sites;
  for (const Expression* call : calls) {
    const Expression& callee = *call->operands[0];
    const bool has_owner = callee.kind == Kind::Attribute && callee.operands[0]->kind == Kind::Name;
    if (has_owner || callee.kind == Kind::Name) {
      sites.push_back({.owner = std::string(has_owner ? callee.operands[0]->name : ""),
                       .name = std::string(callee.name),
                       .constants = get_constant_arguments(*call)});
    }
  }
  return sites;
}

/// A value initialized by the first thread that requests it. If the initializer throws, the next
/// request retries.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get_or_compute(Make make) {
    if (!is_initialized_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!is_initialized_.load(std::memory_order_relaxed)) {
        value_ = make();
        is_initialized_.store(true, std::memory_order_release);
      }
    }
    return value_;
  }

 private:
  std::atomic<bool> is_initialized_ = false;
  std::mutex mutex_;
  T value_;
};

}  // namespace

// As in dbt, an unmatched closing delimiter also counts, so rendering strips the trailing newline
// of such text.
bool has_template_syntax(std::string_view text) {
  for (std::size_t offset = text.find('}', 1); offset != std::string_view::npos;
       offset = text.find('}', offset + 1)) {
    if (std::string_view("}%#").contains(text[offset - 1])) {
      return true;
    }
  }
  return find_opening_delimiter(text, 0) != std::string_view::npos;
}

Template::Template(const SourcePtr& source) : Template(source, source->text) {}

Template::Template(SourcePtr source, std::string_view part)
    : program_(parse_template(std::move(source), part)) {
  reject_unknown_builtin(*program_);
}

std::string Template::render_text(Globals& globals, SourceMap* source_map) const {
  Activation activation(program_, globals, program_->main.slot_count);
  if (source_map == nullptr) {
    return activation.render_program();
  }
  SourceRecorder recorder(*source_map, program_->source);
  return activation.render_program(nullptr, &recorder);
}

Value Template::render_native_value(Globals& globals) const {
  NativeOutput output;
  std::string text =
      Activation(program_, globals, program_->main.slot_count).render_program(&output);
  return output.get_result(std::move(text), *program_->source);
}

Value evaluate_expression(const SourcePtr& source, Globals& globals) {
  const ProgramPtr program = parse_standalone_expression(source);
  return Activation(program, globals, program->main.slot_count)
      .evaluate_standalone_expression(*program->main.body.statements[0]->value);
}

Location get_current_call_location() {
  const Activation* activation = Activation::get_current_activation();
  return activation == nullptr ? Location{} : activation->get_location();
}

struct Macro::Definition {
  const ProgramPtr& get_program() {
    return parsed.get_or_compute([&] { return parse_macro(source, block, name); });
  }

  SourcePtr source;
  Block block;
  std::string name;
  Lazy<ProgramPtr> parsed;
  Lazy<std::vector<std::string>> parameters;
  Lazy<std::vector<CallSite>> call_sites;
};

Macro::Macro(SourcePtr source, const Block& block, std::string name)
    : definition_(std::make_shared<Definition>()) {
  definition_->source = std::move(source);
  definition_->block = block;
  definition_->name = std::move(name);
}

Value Macro::call_macro(Globals& globals, const Arguments& arguments) const {
  const ProgramPtr& program = definition_->get_program();
  reject_unknown_builtin(*program);
  return Activation(program, globals, program->main.slot_count)
      .call_function(program->main, arguments);
}

const std::vector<std::string>& Macro::get_parameters() const {
  return definition_->parameters.get_or_compute([&] {
    std::vector<std::string> names;
    for (const Parameter& parameter : definition_->get_program()->main.parameters) {
      names.emplace_back(parameter.name->name);
    }
    return names;
  });
}

const std::vector<CallSite>& Macro::get_call_sites() const {
  return definition_->call_sites.get_or_compute(
      [&] { return find_call_sites(*definition_->get_program()); });
}

}  // namespace drumlin

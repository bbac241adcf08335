#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "jinja/engine/syntax_tree.h"

namespace drumlin::engine {

class NativeOutput;
class SourceRecorder;

struct Slot {
  Value value;
  /// `Unassigned`: the variable has no value yet. `UnresolvedGlobal`: it has not been looked up in
  /// the globals yet.
  enum class State : std::uint8_t {
    UnresolvedGlobal,
    Unassigned,
    Assigned
  } state = State::UnresolvedGlobal;
};

/// The variables of one Activation. A closure may keep the frame alive after the Activation ends.
struct Frame {
  std::vector<Slot> slots;
  std::shared_ptr<Frame> outer;
  Globals* globals = nullptr;  ///< Null once the render has ended.
};
using FramePtr = std::shared_ptr<Frame>;

/// A macro that is defined inside a template, or the body of a call block.
class Closure final : public Object {
 public:
  std::string_view get_type_name() const override { return "Macro"; }
  Value get_attribute(std::string_view name) override;
  Value call_object(const Arguments& arguments) override;
  bool is_callable() const override { return true; }
  std::string to_repr() override;

  /// Returns the globals of the render that created this closure. Throws if that render has ended.
  Globals& get_globals() const;

  ProgramPtr program;
  const Function* function = nullptr;
  FramePtr frame;
  /// If false, a `return` inside the closure also returns from the calling macro.
  bool stops_return = false;
};

/// One execution of a template, of a macro or of one level of a recursive loop.
class Activation {
 public:
  Activation(const ProgramPtr& program, Globals& globals, std::uint32_t slot_count,
             FramePtr outer = nullptr);
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation();

  /// Returns the innermost Activation on this thread, or null.
  static Activation* get_current_activation();

  std::string render_program(NativeOutput* native = nullptr, SourceRecorder* recorder = nullptr);
  Value evaluate_standalone_expression(const Expression& expression);
  /// Returns the value passed to `return`, or otherwise the rendered text.
  Value call_function(const Function& function, const Arguments& arguments);

  Location get_location() const;
  bool allows_undefined() const { return globals_.allows_undefined(); }
  NativeOutput* get_native_output() const { return native_; }

 private:
  enum class ControlFlow : std::uint8_t { Next, Break, Continue, Return };

  // activation.cpp
  /// Throws if the templates on this thread use more than `max_stack_bytes` of stack.
  void check_stack() const;
  void count_step();
  void annotate_error(Error& error, std::string_view macro) const;
  void reject_return_outside_macro();
  void bind_arguments(const Function& function, const Arguments& arguments);
  void bind_named_arguments(const Function& function, const Arguments& arguments);
  Value make_closure(const Function& function, bool stops_return);
  Value call_closure(const Closure& closure, const Arguments& arguments);
  Value render_loop_level(const Statement& statement, const Value& items, std::int64_t depth);
  Value start_return(Value result);
  Value take_result() { return returning_ ? std::move(returned_) : Value(std::move(text_)); }

  // statements.cpp
  ControlFlow execute_statements(const Scope& scope);
  ControlFlow execute_statements(const std::vector<Statement*>& statements);
  ControlFlow execute_statements(const Statement& statement);
  ControlFlow execute_for_statement(const Statement& statement);
  ControlFlow execute_if_statement(const Statement& statement);
  ControlFlow execute_capture_block(const Statement& statement);
  ControlFlow execute_loop(const Statement& statement, const Value& items, std::int64_t depth);
  Cursor make_filtered_cursor(const Loop& loop, Cursor items);
  void define_macro(const Statement& statement);
  void enter_scope(const Scope& scope);
  void assign_target(const Expression& target, Value value);
  void unpack_tuple(const Expression& target, const Value& value);
  void write_value(const Value& value, const Expression& origin);
  ControlFlow get_control_flow() const {
    return returning_ ? ControlFlow::Return : ControlFlow::Next;
  }

  // expressions.cpp. While `returning_` is set, these stop evaluating and return undefined.
  Slot& get_slot(Address address) const;
  Value read_variable(const Expression& name);
  Value evaluate_node(const Expression& expression);
  Value evaluate_collection(const Expression& expression);
  Value evaluate_unary_expression(const Expression& expression);
  Value evaluate_binary_expression(const Expression& expression);
  Value evaluate_slice(const Expression& expression);
  Value evaluate_concatenation(const Expression& expression);
  Value evaluate_comparison(const Expression& expression);
  Value evaluate_short_circuit(const Expression& expression);
  Value evaluate_builtin(const Expression& expression);
  Value evaluate_call(const Expression& expression, const Function* block = nullptr);
  Arguments evaluate_arguments(const Expression& expression, const Function* block = nullptr);
  Value invoke_callable(const Value& function, const Arguments& arguments);
  /// Records the position of `expression` for error messages. Returns false, and records nothing,
  /// while `returning_` is set.
  bool try_set_position(const Expression& expression) {
    position_ = returning_ ? position_ : expression.position;
    return !returning_;
  }

  const ProgramPtr& program_;
  Globals& globals_;
  Activation* caller_;
  /// The outermost Activation in the contiguous chain of callers that share `globals_`.
  Activation* root_;
  const char* stack_start_;
  int depth_;
  FramePtr frame_;
  /// Root only: the frames that closures still reference. The destructor clears them to break
  /// reference cycles.
  std::vector<FramePtr> captured_frames_;
  std::size_t remaining_steps_ = 0;  ///< Root only; 0 means unlimited.
  const char* position_;
  std::string text_;
  Value captured_;
  NativeOutput* native_ = nullptr;
  SourceRecorder* recorder_ = nullptr;
  int capture_depth_ = 0;
  bool returning_ = false;
  Value returned_;
};

}  // namespace drumlin::engine

#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jinja/template.h"

// The syntax tree of a parsed template. Its string views and positions point into `Source::text`.
namespace drumlin::engine {

/// A filter or a test.
using Builtin = Value (*)(const Value& input, const Arguments& arguments);

/// The storage of a variable: index `slot` in the frame that is `frame_distance` levels outside the
/// referencing frame.
struct Address {
  std::uint32_t frame_distance = 0;
  std::uint32_t slot = 0;
};

enum class Comparison : std::uint8_t {
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
};

/// Each comment lists the operands.
enum class ExpressionKind : std::uint8_t {
  Constant,
  Name,
  List,         ///< The items.
  Tuple,        ///< The items.
  Dict,         ///< Key, value, key, value...
  Attribute,    ///< The owner of `name`.
  Item,         ///< Owner, key.
  Slice,        ///< Owner, start, stop, step.
  Call,         ///< The function, then the arguments.
  Filter,       ///< The input, then the arguments.
  Test,         ///< The input, then the arguments.
  Named,        ///< The argument in `name=argument`.
  Spread,       ///< The argument in `*argument`.
  SpreadNamed,  ///< The argument in `**argument`.
  Captured,     ///< No operands. Evaluates to the captured text of the block being filtered.
  Not,
  Negative,
  Positive,
  Arithmetic,
  Concat,             ///< Two or more.
  Compare,            ///< The first value, then a ComparisonOperand for each further value.
  ComparisonOperand,  ///< The right side of `comparison`.
  And,
  Or,
  Conditional,  ///< The test, the value if true, and optionally the value if false.
};

struct Expression {
  ExpressionKind kind = ExpressionKind::Constant;
  Operator operation = Operator::Add;
  Comparison comparison = Comparison::Equal;
  int height = 1;
  const char* position = nullptr;
  std::string_view name;
  Address address;
  Builtin builtin = nullptr;  ///< Null for a filter or test that does not exist.
  Value constant;
  std::vector<Expression*> operands;
};

/// The initial value of a variable on entry to its scope.
struct Initializer {
  enum class InitialValue : std::uint8_t { Unassigned, Globals, Outer };
  std::uint32_t slot = 0;
  InitialValue initial_value = InitialValue::Unassigned;
  Address outer;
};

struct Statement;

/// Statements with their own local variables.
struct Scope {
  std::vector<Statement*> statements;
  std::vector<Initializer> initializers;
};

struct Parameter {
  Expression* name = nullptr;
  Expression* default_value = nullptr;
};

/// Code that runs in a frame of its own: a template, a macro or the body of a call block.
struct Function {
  std::string_view name;  ///< Empty for a template.
  std::vector<Parameter> parameters;
  /// Each is a Name if the body uses it without declaring it, else null.
  Expression* caller = nullptr;
  Expression* varargs = nullptr;
  Expression* kwargs = nullptr;
  Scope body;
  std::uint32_t slot_count = 0;
};

struct Loop {
  Scope body;
  Scope else_body;
  Expression* filter = nullptr;
  /// The filter may be evaluated for later items before the body runs, so it has its own copy of
  /// the loop target.
  Expression* filter_target = nullptr;
  Expression* variable = nullptr;  ///< The Name `loop`, if the body uses it.
  bool recursive = false;
  std::uint32_t slot_count = 0;  ///< The frame size for each level of a recursive loop.
};

struct Branch {
  Expression* test = nullptr;  ///< Null for `else`.
  std::vector<Statement*> statements;
};

/// Each comment lists the members in use.
enum class StatementKind : std::uint8_t {
  Text,         ///< text, source_text
  Output,       ///< value
  Do,           ///< value
  If,           ///< branches
  For,          ///< target, value, loop
  Set,          ///< target, value
  SetBlock,     ///< target, scope, value (the filters applied to the captured text)
  FilterBlock,  ///< scope, value
  With,         ///< target and value (tuples of the same size), scope
  Macro,        ///< target (a tuple of the unprefixed and prefixed names), function
  CallBlock,    ///< value, function
  Break,
  Continue,
};

struct Statement {
  StatementKind kind = StatementKind::Text;
  std::string_view text;
  std::string_view source_text;  ///< `text` before its newlines were normalized.
  Expression* target = nullptr;
  Expression* value = nullptr;
  std::vector<Branch> branches;
  std::unique_ptr<Scope> scope;
  std::unique_ptr<Loop> loop;
  std::unique_ptr<Function> function;
};

/// One template or macro. It owns every node, so that destruction is not recursive.
struct Program {
  SourcePtr source;
  const char* start = nullptr;
  Function main;
  /// The first unknown filter or test that is not inside a conditional.
  const Expression* unknown_builtin = nullptr;
  std::deque<Expression> expressions;
  std::deque<Statement> statements;
  std::vector<std::unique_ptr<std::string>> rewritten_texts;

  std::string_view store_text(std::string text) {
    return *rewritten_texts.emplace_back(std::make_unique<std::string>(std::move(text)));
  }
};
using ProgramPtr = std::shared_ptr<const Program>;

ProgramPtr parse_template(SourcePtr source, std::string_view part);
ProgramPtr parse_macro(SourcePtr source, const Block& block, std::string name);
/// Returns a program whose only statement outputs the expression in `source`.
ProgramPtr parse_standalone_expression(SourcePtr source);

/// Assigns an Address to each name in `program`, following Jinja's scoping rules.
void resolve_names(Program& program);

/// Returns the value of `expression` if it consists only of literals; otherwise nullopt.
std::optional<Value> evaluate_literal(const Expression& expression);
/// Builds a List, Tuple or Dict from `items`, which are ordered as the operands of `kind`.
Value make_collection(ExpressionKind kind, List items);

}  // namespace drumlin::engine

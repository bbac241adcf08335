#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <unordered_set>
#include <utility>

#include "jinja/engine/expression_parser.h"
#include "jinja/engine/source_text.h"

namespace drumlin::engine {
namespace {

using Kind = ExpressionKind;
using Statements = std::vector<Statement*>;

/// dbt gives a macro that is defined inside a template this prefix.
constexpr std::string_view local_macro_prefix = "dbt_macro__";

class Parser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  void read_template(std::string_view text) {
    set_tokens(lex_template(*program_.source, text));
    program_.main.body.statements = parse_statements_until({});
  }

  void read_macro(const Block& block) {
    if (block.header.substr(skip_space(block.header, 0)).starts_with('(')) {
      set_tokens(lex_expression(*program_.source, block.header));
      parse_signature(program_.main);
      accept_token(":");
      expect_token(TokenKind::End, "'%}'");
    }
    const std::size_t first = program_.expressions.size();
    read_template(block.body);
    declare_special_parameters(program_.main, first);
  }

  void read_standalone_expression() {
    set_tokens(lex_expression(*program_.source, program_.source->text));
    program_.main.body.statements = {add_statement(StatementKind::Output, parse_tuple())};
    expect_token(TokenKind::End, "the end of the expression");
  }

 private:
  Statement* add_statement(StatementKind kind, Expression* value = nullptr) {
    Statement& statement = program_.statements.emplace_back();
    statement.kind = kind;
    statement.value = value;
    return &statement;
  }

  /// Parses statements up to a tag whose name is in `end_tags`, and stops before that name.
  Statements parse_statements_until(std::initializer_list<std::string_view> end_tags) {
    Statements statements;
    while (!is_at_token(TokenKind::End)) {
      const Token& token = consume_token();
      if (token.kind == TokenKind::Text) {
        statements.push_back(add_statement(StatementKind::Text));
        statements.back()->source_text = token.text;
        statements.back()->text = token.text.contains('\r')
                                      ? program_.store_text(normalize_newlines(token.text))
                                      : token.text;
      } else if (token.kind == TokenKind::OutputOpen) {
        statements.push_back(add_statement(StatementKind::Output, parse_tuple()));
        expect_token(TokenKind::OutputClose, "'}}'");
      } else if (std::ranges::contains(end_tags, peek_token().text)) {
        return statements;
      } else {
        statements.push_back(parse_tag(end_tags));
        expect_token(TokenKind::TagClose, "'%}'");
      }
    }
    if (end_tags.size() > 0) {
      throw_syntax_error(open_tag_.begin(),
                         fmt::format("Unexpected end of template: this '{}' has no '{}'", open_tag_,
                                     *std::rbegin(end_tags)));
    }
    return statements;
  }

  /// Consumes the rest of an opening tag, then calls `parse_statements_until`.
  Statements parse_body(std::initializer_list<std::string_view> end_tags) {
    accept_token(":");
    expect_token(TokenKind::TagClose, "'%}'");
    return parse_statements_until(end_tags);
  }

  Statements parse_last_body(std::string_view end) {
    Statements statements = parse_body({end});
    consume_token();
    return statements;
  }

  std::unique_ptr<Scope> parse_scope(std::string_view end) {
    return std::make_unique<Scope>(Scope{.statements = parse_last_body(end)});
  }

  Statement* parse_tag(std::initializer_list<std::string_view> end_tags) {
    const NestingGuard nesting_guard(*this);
    const std::string_view tag = expect_token(TokenKind::Name, "the name of a tag").text;
    const std::string_view enclosing = std::exchange(open_tag_, tag);
    Statement* statement = parse_known_tag(tag);
    open_tag_ = enclosing;
    if (statement == nullptr) {
      reject_tag(tag, end_tags);
    }
    return statement;
  }

  Statement* parse_known_tag(std::string_view tag) {
    if (tag == "set") {
      return parse_set_statement();
    }
    if (tag == "if") {
      return parse_if_statement();
    }
    if (tag == "for") {
      return parse_for_statement();
    }
    if (tag == "do" || tag == "print") {
      return tag == "do" ? add_statement(StatementKind::Do, parse_tuple())
                         : parse_print_statement();
    }
    if (tag == "call") {
      return parse_call_block();
    }
    if (tag == "macro") {
      return parse_local_macro();
    }
    if (tag == "filter") {
      return parse_filter_block();
    }
    if (tag == "with") {
      return parse_with_statement();
    }
    if (tag == "break" || tag == "continue") {
      if (!in_loop_) {
        throw_syntax_error(tag.begin(), fmt::format("'{}' is outside a loop", tag));
      }
      return add_statement(tag == "break" ? StatementKind::Break : StatementKind::Continue);
    }
    return nullptr;
  }

  [[noreturn]] void reject_tag(std::string_view tag,
                               std::initializer_list<std::string_view> end_tags) const {
    for (const char* unsupported_tag :
         {"include", "import", "from", "extends", "block", "autoescape"}) {
      if (tag == unsupported_tag) {
        throw_syntax_error(tag.begin(), fmt::format("the '{}' tag is not supported", tag));
      }
    }
    std::string message = fmt::format("Encountered unknown tag '{}'", tag);
    if (end_tags.size() > 0) {
      message += fmt::format("; the '{}' on line {} expects '{}'", open_tag_,
                             get_source_location(*program_.source, open_tag_.begin()).line,
                             fmt::join(end_tags.begin(), end_tags.end(), "' or '"));
    }
    throw_syntax_error(tag.begin(), std::move(message));
  }

  Statement* parse_print_statement() {
    std::vector<Expression*> parts;
    while (!is_at_token(TokenKind::TagClose)) {
      if (!parts.empty()) {
        expect_token(",");
      }
      parts.push_back(parse_expression());
    }
    return add_statement(StatementKind::Output,
                         make_expression(Kind::Concat, get_position(), std::move(parts)));
  }

  Statement* parse_if_statement() {
    Statement* statement = add_statement(StatementKind::If);
    std::string_view next;
    do {
      Expression* test = parse_tuple(TupleItemKind::WithoutConditionals);
      statement->branches.push_back({test, parse_body({"elif", "else", "endif"})});
      next = consume_token().text;
    } while (next == "elif");
    if (next == "else") {
      statement->branches.push_back({nullptr, parse_last_body("endif")});
    }
    return statement;
  }

  void check_target(const Expression& target, bool allows_namespace) {
    if (target.kind == Kind::Name) {
      if (target.name == "loop" && loop_depth_ > 0 && allows_namespace) {
        throw_syntax_error(target.position, "Can't assign to special loop variable");
      }
      assignment_targets_.insert(&target);
    } else if (target.kind == Kind::Tuple) {
      for (const Expression* item : target.operands) {
        check_target(*item, allows_namespace);
      }
    } else if (target.kind != Kind::Attribute || !allows_namespace ||
               target.operands[0]->kind != Kind::Name) {
      throw_syntax_error(target.position, "can't assign to this; expected a name");
    }
  }

  Expression* parse_target(bool allows_namespace = false) {
    Expression* target = parse_tuple(TupleItemKind::Primaries);
    check_target(*target, allows_namespace);
    return target;
  }

  Expression* parse_declared_name() {
    const std::string_view name = expect_token(TokenKind::Name, "a name").text;
    Expression* declared = make_name(name, name.begin());
    assignment_targets_.insert(declared);
    return declared;
  }

  Expression* copy_target(const Expression& target) {
    Expression* copy = &program_.expressions.emplace_back(target);
    for (Expression*& item : copy->operands) {
      item = copy_target(*item);
    }
    return copy;
  }

  /// Returns a Name node for `name` if the expressions from index `first` read it before assigning
  /// it; otherwise null.
  Expression* declare_name_if_read(std::string_view name, std::size_t first) {
    const auto& expressions = program_.expressions;
    const auto first_reference =
        std::find_if(expressions.begin() + static_cast<std::ptrdiff_t>(first), expressions.end(),
                     [&](const Expression& expression) {
                       return expression.kind == Kind::Name && expression.name == name;
                     });
    if (first_reference == expressions.end() || assignment_targets_.contains(&*first_reference)) {
      return nullptr;
    }
    return make_name(name, first_reference->position);
  }

  Statement* parse_for_statement() {
    Statement* statement = add_statement(StatementKind::For);
    statement->loop = std::make_unique<Loop>();
    Loop& loop = *statement->loop;
    statement->target = parse_target();
    if (statement->target->name == "loop") {
      throw_syntax_error(statement->target->position, "Can't assign to special loop variable");
    }
    expect_token("in");
    statement->value = parse_tuple(TupleItemKind::WithoutConditionals);
    if (accept_token("if")) {
      loop.filter_target = copy_target(*statement->target);
      loop.filter = parse_expression();
    }
    loop.recursive = accept_token("recursive");

    const std::size_t first = program_.expressions.size();
    const bool was_in_loop = std::exchange(in_loop_, true);
    ++loop_depth_;
    loop.body.statements = parse_body({"else", "endfor"});
    loop.variable = declare_name_if_read("loop", first);
    if (consume_token().text == "else") {
      in_loop_ = was_in_loop && !loop.recursive;
      loop.else_body.statements = parse_last_body("endfor");
    }
    --loop_depth_;
    in_loop_ = was_in_loop;
    return statement;
  }

  Expression* parse_remaining_filters(Expression* input) {
    while (accept_token("|")) {
      input = parse_filter(input);
    }
    return input;
  }

  Statement* parse_set_statement() {
    Expression* target = parse_target(true);
    Statement* statement = nullptr;
    if (accept_token("=")) {
      statement = add_statement(StatementKind::Set, parse_tuple());
    } else {
      statement =
          add_statement(StatementKind::SetBlock,
                        parse_remaining_filters(make_expression(Kind::Captured, get_position())));
      statement->scope = parse_scope("endset");
    }
    statement->target = target;
    return statement;
  }

  Statement* parse_filter_block() {
    Expression* filters =
        parse_remaining_filters(parse_filter(make_expression(Kind::Captured, get_position())));
    Statement* statement = add_statement(StatementKind::FilterBlock, filters);
    statement->scope = parse_scope("endfilter");
    return statement;
  }

  Statement* parse_with_statement() {
    std::vector<Expression*> targets;
    std::vector<Expression*> values;
    while (!is_at_token(TokenKind::TagClose)) {
      if (!targets.empty()) {
        expect_token(",");
      }
      targets.push_back(parse_target());
      expect_token("=");
      values.push_back(parse_expression());
    }
    Statement* statement =
        add_statement(StatementKind::With, make_expression(Kind::Tuple, get_position(), values));
    statement->target = make_expression(Kind::Tuple, get_position(), targets);
    statement->scope = parse_scope("endwith");
    return statement;
  }

  /// Type annotations such as `Dict[str, int]` are accepted and ignored.
  void skip_type_annotation() {
    const NestingGuard nesting_guard(*this);
    expect_token(TokenKind::Name, "the name of a type");
    if (accept_token("[") && !accept_token("]")) {
      do {
        skip_type_annotation();
      } while (accept_token(","));
      expect_token("]");
    }
  }

  void parse_signature(Function& function) {
    expect_token("(");
    std::unordered_set<std::string_view> names;
    while (!accept_token(")")) {
      if (!names.empty()) {
        expect_token(",");
      }
      Parameter parameter{.name = parse_declared_name()};
      const Expression& name = *parameter.name;
      if (accept_token(":")) {
        skip_type_annotation();
      }
      if (accept_token("=")) {
        parameter.default_value = parse_expression();
      } else if (!names.empty() && function.parameters.back().default_value != nullptr) {
        throw_syntax_error(name.position, "non-default argument follows default argument");
      }
      if (!names.insert(name.name).second) {
        throw_syntax_error(name.position, fmt::format("duplicate argument '{}'", name.name));
      }
      function.parameters.push_back(parameter);
    }
  }

  void declare_special_parameters(Function& function, std::size_t first) {
    const auto declare_parameter = [&](std::string_view name) {
      const bool listed = std::ranges::any_of(function.parameters, [&](const Parameter& parameter) {
        return parameter.name->name == name;
      });
      return listed ? nullptr : declare_name_if_read(name, first);
    };
    function.caller = declare_parameter("caller");
    function.varargs = declare_parameter("varargs");
    function.kwargs = declare_parameter("kwargs");
  }

  Statement* add_function(StatementKind kind, std::string_view name) {
    Statement* statement = add_statement(kind);
    statement->function = std::make_unique<Function>();
    statement->function->name = name;
    return statement;
  }

  void parse_function_body(Function& function, std::string_view end) {
    const std::size_t first = program_.expressions.size();
    const bool was_in_loop = std::exchange(in_loop_, false);
    function.body.statements = parse_last_body(end);
    in_loop_ = was_in_loop;
    declare_special_parameters(function, first);
  }

  Statement* parse_local_macro() {
    Expression* unprefixed = parse_declared_name();
    Expression* prefixed =
        make_name(program_.store_text(fmt::format("{}{}", local_macro_prefix, unprefixed->name)),
                  unprefixed->position);
    Statement* statement = add_function(StatementKind::Macro, unprefixed->name);
    statement->target = make_expression(Kind::Tuple, unprefixed->position, {unprefixed, prefixed});
    parse_signature(*statement->function);
    parse_function_body(*statement->function, "endmacro");
    return statement;
  }

  Statement* parse_call_block() {
    Statement* statement = add_function(StatementKind::CallBlock, "caller");
    if (is_at_token("(")) {
      parse_signature(*statement->function);
    }
    statement->value = parse_expression();
    if (statement->value->kind != Kind::Call) {
      throw_syntax_error(statement->value->position, "expected a call");
    }
    parse_function_body(*statement->function, "endcall");
    return statement;
  }

  std::string_view open_tag_;
  bool in_loop_ = false;  ///< Whether `break` and `continue` are allowed.
  int loop_depth_ = 0;
  std::unordered_set<const Expression*> assignment_targets_;
};

template <class Read>
ProgramPtr parse_program(SourcePtr source, const char* start, Read read) {
  auto program = std::make_shared<Program>();
  program->source = std::move(source);
  program->start = start;
  Parser parser(*program);
  read(parser, *program);
  resolve_names(*program);
  return program;
}

}  // namespace

ProgramPtr parse_template(SourcePtr source, std::string_view part) {
  if (part.empty()) {
    part = std::string_view(source->text).substr(0, 0);
  }
  // Jinja strips one trailing newline.
  part.remove_suffix(part.ends_with('\n') ? 1 : 0);
  part.remove_suffix(part.ends_with('\r') ? 1 : 0);
  return parse_program(std::move(source), part.begin(),
                       [&](Parser& parser, Program&) { parser.read_template(part); });
}

ProgramPtr parse_macro(SourcePtr source, const Block& block, std::string name) {
  return parse_program(std::move(source), block.tag.begin(), [&](Parser& parser, Program& program) {
    program.main.name = program.store_text(std::move(name));
    parser.read_macro(block);
  });
}

ProgramPtr parse_standalone_expression(SourcePtr source) {
  const char* start = source->text.data();
  return parse_program(std::move(source), start,
                       [](Parser& parser, Program&) { parser.read_standalone_expression(); });
}

}  // namespace drumlin::engine

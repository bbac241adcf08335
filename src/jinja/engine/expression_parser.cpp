#include "jinja/engine/expression_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "jinja/engine/builtins.h"
#include "jinja/engine/source_text.h"
#include "value/operations.h"

namespace drumlin::engine {
namespace {

using Kind = ExpressionKind;

// Both limits exceed what Python's Jinja can compile, and keep tree traversals from overflowing the
// stack.
constexpr int max_nesting = 200;
constexpr int max_height = 500;

constexpr int sum_precedence = 0;
constexpr int product_precedence = 1;
constexpr int power_precedence = 2;

struct ArithmeticSymbol {
  std::string_view token_text;
  int precedence;
  Operator operation;
};

constexpr std::array<ArithmeticSymbol, 7> arithmetic_symbols{{
    {"+", sum_precedence, Operator::Add},
    {"-", sum_precedence, Operator::Subtract},
    {"*", product_precedence, Operator::Multiply},
    {"/", product_precedence, Operator::Divide},
    {"//", product_precedence, Operator::FloorDivide},
    {"%", product_precedence, Operator::Modulo},
    {"**", power_precedence, Operator::Power},
}};

/// Indexed by Comparison.
constexpr std::array<std::string_view, 7> comparison_symbols{
    "==", "!=", "<", "<=", ">", ">=", "in"};

const ArithmeticSymbol* find_arithmetic_symbol(const Token& token, int precedence) {
  if (token.kind == TokenKind::Symbol) {
    for (const ArithmeticSymbol& symbol : arithmetic_symbols) {
      if (symbol.precedence == precedence && symbol.token_text == token.text) {
        return &symbol;
      }
    }
  }
  return nullptr;
}

bool is_named_argument(const Expression* argument) {
  return argument->kind == Kind::Named || argument->kind == Kind::SpreadNamed;
}

}  // namespace

ExpressionParser::NestingGuard::NestingGuard(ExpressionParser& parser) : depth_(parser.depth_) {
  if (++depth_ > max_nesting) {
    parser.throw_syntax_error(parser.get_position(),
                              fmt::format("this is nested more than {} levels deep", max_nesting));
  }
}

void ExpressionParser::set_tokens(std::vector<Token> tokens) {
  tokens_ = std::move(tokens);
  next_ = tokens_.data();
}

bool ExpressionParser::is_at_token(std::string_view token_text) const {
  return (is_at_token(TokenKind::Symbol) || is_at_token(TokenKind::Name)) &&
         next_->text == token_text;
}

bool ExpressionParser::accept_token(std::string_view token_text) {
  const bool found = is_at_token(token_text);
  next_ += found ? 1 : 0;
  return found;
}

void ExpressionParser::expect_token(std::string_view token_text) {
  if (!accept_token(token_text)) {
    throw_unexpected_token(fmt::format("'{}'", token_text));
  }
}

const Token& ExpressionParser::expect_token(TokenKind kind, std::string_view description) {
  if (!is_at_token(kind)) {
    throw_unexpected_token(description);
  }
  return consume_token();
}

void ExpressionParser::throw_syntax_error(const char* position, std::string message) const {
  throw make_located_error(*program_.source, position, std::move(message));
}

void ExpressionParser::throw_unexpected_token(std::string_view description) const {
  std::string found = fmt::format("'{}'", peek_token().text);
  if (is_at_token(TokenKind::End) || is_at_token(TokenKind::String)) {
    found = is_at_token(TokenKind::End) ? "the end of the text" : "a string";
  }
  throw_syntax_error(get_position(), fmt::format("expected {}, got {}", description, found));
}

Expression* ExpressionParser::make_expression(Kind kind, const char* position,
                                              std::vector<Expression*> operands) {
  Expression& expression = program_.expressions.emplace_back();
  expression.kind = kind;
  expression.position = position;
  expression.operands = std::move(operands);
  for (const Expression* operand : expression.operands) {
    expression.height = std::max(expression.height, operand->height + 1);
  }
  if (expression.height > max_height) {
    throw_syntax_error(position,
                       fmt::format("this expression chains more than {} operations", max_height));
  }
  return &expression;
}

Expression* ExpressionParser::make_name(std::string_view name, const char* position) {
  Expression* expression = make_expression(Kind::Name, position);
  expression->name = name;
  return expression;
}

Expression* ExpressionParser::make_constant(Value value, const char* position) {
  Expression* expression = make_expression(Kind::Constant, position);
  expression->constant = std::move(value);
  return expression;
}

Expression* ExpressionParser::parse_tuple(TupleItemKind item_kind, bool in_parentheses) {
  const NestingGuard nesting_guard(*this);
  const char* position = get_position();
  std::vector<Expression*> elements;
  while (!is_at_token(TokenKind::OutputClose) && !is_at_token(TokenKind::TagClose) &&
         !is_at_token(TokenKind::End) && !is_at_token(")")) {
    Expression* item = nullptr;
    if (item_kind == TupleItemKind::Primaries) {
      item = parse_primary_expression();
      item = is_at_token(".") ? parse_attribute(item) : item;
    } else {
      item = item_kind == TupleItemKind::Expressions ? parse_expression() : parse_or_expression();
    }
    if (elements.empty() && !is_at_token(",")) {
      return item;
    }
    elements.push_back(item);
    if (!accept_token(",")) {
      break;
    }
  }
  if (elements.empty() && !in_parentheses) {
    throw_unexpected_token("an expression");
  }
  return make_expression(Kind::Tuple, position, std::move(elements));
}

Expression* ExpressionParser::parse_expression() {
  const NestingGuard nesting_guard(*this);
  Expression* value = parse_or_expression();
  while (is_at_token("if")) {
    const char* position = consume_token().text.begin();
    std::vector<Expression*> operands{parse_or_expression(), value};
    if (accept_token("else")) {
      operands.push_back(parse_expression());
    }
    value = make_expression(Kind::Conditional, position, std::move(operands));
  }
  return value;
}

Expression* ExpressionParser::parse_or_expression() {
  Expression* left = parse_and_expression();
  while (is_at_token("or")) {
    const char* position = consume_token().text.begin();
    left = make_expression(Kind::Or, position, {left, parse_and_expression()});
  }
  return left;
}

Expression* ExpressionParser::parse_and_expression() {
  Expression* left = parse_not_expression();
  while (is_at_token("and")) {
    const char* position = consume_token().text.begin();
    left = make_expression(Kind::And, position, {left, parse_not_expression()});
  }
  return left;
}

Expression* ExpressionParser::parse_not_expression() {
  if (!is_at_token("not")) {
    return parse_comparison();
  }
  const NestingGuard nesting_guard(*this);
  const char* position = consume_token().text.begin();
  return make_expression(Kind::Not, position, {parse_not_expression()});
}

std::optional<Comparison> ExpressionParser::accept_comparison() {
  if (is_at_token("not") && next_[1].text == "in") {
    next_ += 2;
    return Comparison::NotIn;
  }
  for (std::size_t index = 0; index < comparison_symbols.size(); ++index) {
    if (accept_token(comparison_symbols[index])) {
      return static_cast<Comparison>(index);
    }
  }
  return std::nullopt;
}

Expression* ExpressionParser::parse_comparison() {
  Expression* first = parse_arithmetic_expression(sum_precedence);
  std::vector<Expression*> operands;
  for (const char* position = get_position(); const auto comparison = accept_comparison();
       position = get_position()) {
    operands.push_back(make_expression(Kind::ComparisonOperand, position,
                                       {parse_arithmetic_expression(sum_precedence)}));
    operands.back()->comparison = *comparison;
  }
  if (operands.empty()) {
    return first;
  }
  operands.insert(operands.begin(), first);
  return make_expression(Kind::Compare, first->position, std::move(operands));
}

// In Jinja, the precedence of `~` is between those of `+` and `*`, and `**` is left-associative.
Expression* ExpressionParser::parse_arithmetic_expression(int precedence) {
  const auto parse_operand = [&] {
    if (precedence == sum_precedence) {
      return parse_concatenation();
    }
    return precedence == product_precedence ? parse_arithmetic_expression(power_precedence)
                                            : parse_filter_chain();
  };
  Expression* left = parse_operand();
  while (const ArithmeticSymbol* symbol = find_arithmetic_symbol(peek_token(), precedence)) {
    const char* position = consume_token().text.begin();
    left = make_expression(Kind::Arithmetic, position, {left, parse_operand()});
    left->operation = symbol->operation;
  }
  return left;
}

Expression* ExpressionParser::parse_concatenation() {
  Expression* first = parse_arithmetic_expression(product_precedence);
  if (!is_at_token("~")) {
    return first;
  }
  std::vector<Expression*> operands{first};
  while (accept_token("~")) {
    operands.push_back(parse_arithmetic_expression(product_precedence));
  }
  return make_expression(Kind::Concat, first->position, std::move(operands));
}

Expression* ExpressionParser::parse_filter_chain() {
  Expression* value = parse_unary_expression();
  while (true) {
    if (accept_token("|")) {
      value = parse_filter(value);
    } else if (accept_token("is")) {
      value = parse_test(value);
    } else if (is_at_token("(")) {
      value = parse_call(value);
    } else {
      return value;
    }
  }
}

Expression* ExpressionParser::parse_unary_expression() {
  if (!is_at_token("-") && !is_at_token("+")) {
    return parse_postfix_expression(parse_primary_expression());
  }
  const NestingGuard nesting_guard(*this);
  const Kind kind = is_at_token("-") ? Kind::Negative : Kind::Positive;
  const char* position = consume_token().text.begin();
  return make_expression(kind, position, {parse_unary_expression()});
}

Expression* ExpressionParser::parse_primary_expression() {
  if (is_at_token(TokenKind::Name)) {
    return parse_name_or_keyword();
  }
  if (is_at_token(TokenKind::String)) {
    return parse_strings();
  }
  if (is_at_token(TokenKind::Integer) || is_at_token(TokenKind::Float)) {
    const Token& number = consume_token();
    return make_constant(parse_token_value(*program_.source, number), number.text.begin());
  }
  if (accept_token("(")) {
    Expression* inner = parse_tuple(TupleItemKind::Expressions, true);
    expect_token(")");
    return inner;
  }
  if (is_at_token("[") || is_at_token("{")) {
    return is_at_token("[") ? parse_collection(Kind::List, "]") : parse_collection(Kind::Dict, "}");
  }
  throw_unexpected_token("an expression");
}

Expression* ExpressionParser::parse_name_or_keyword() {
  const std::string_view word = consume_token().text;
  if (word == "true" || word == "True" || word == "false" || word == "False") {
    return make_constant(word == "true" || word == "True", word.begin());
  }
  if (word == "none" || word == "None") {
    return make_constant(Value::make_none(), word.begin());
  }
  return make_name(word, word.begin());
}

Expression* ExpressionParser::parse_strings() {
  const char* position = get_position();
  Value first = parse_token_value(*program_.source, consume_token());
  if (!is_at_token(TokenKind::String)) {
    return make_constant(std::move(first), position);
  }
  std::string text = first.as_string();
  while (is_at_token(TokenKind::String)) {
    text += parse_token_value(*program_.source, consume_token()).as_string();
  }
  return make_constant(std::move(text), position);
}

Expression* ExpressionParser::parse_collection(Kind kind, std::string_view closing_token) {
  const char* position = consume_token().text.begin();
  std::vector<Expression*> operands;
  while (!accept_token(closing_token)) {
    operands.push_back(parse_expression());
    if (kind == Kind::Dict) {
      expect_token(":");
      operands.push_back(parse_expression());
    }
    if (!is_at_token(closing_token)) {
      expect_token(",");
    }
  }
  return make_expression(kind, position, std::move(operands));
}

Expression* ExpressionParser::parse_postfix_expression(Expression* owner) {
  while (true) {
    if (is_at_token(".")) {
      owner = parse_attribute(owner);
    } else if (is_at_token("[")) {
      owner = parse_subscript(owner);
    } else if (is_at_token("(")) {
      owner = parse_call(owner);
    } else {
      return owner;
    }
  }
}

Expression* ExpressionParser::parse_attribute(Expression* owner) {
  consume_token();
  if (is_at_token(TokenKind::Integer)) {
    const char* position = get_position();
    return make_expression(Kind::Item, position, {owner, parse_primary_expression()});
  }
  const std::string_view name = expect_token(TokenKind::Name, "a name or a number").text;
  Expression* attribute = make_expression(Kind::Attribute, name.begin(), {owner});
  attribute->name = name;
  return attribute;
}

Expression* ExpressionParser::parse_subscript(Expression* owner) {
  const char* position = consume_token().text.begin();
  const auto parse_bound = [&] {
    return is_at_token(":") || is_at_token("]") ? make_constant(Value::make_none(), position)
                                                : parse_expression();
  };
  std::vector<Expression*> keys;
  if (!is_at_token("]")) {
    keys.push_back(parse_bound());
  }
  if (accept_token(":")) {
    std::vector<Expression*> operands{owner, keys.front(), parse_bound()};
    operands.push_back(accept_token(":") ? parse_bound()
                                         : make_constant(Value::make_none(), position));
    expect_token("]");
    return make_expression(Kind::Slice, position, std::move(operands));
  }
  while (accept_token(",")) {
    keys.push_back(parse_expression());
  }
  expect_token("]");
  return make_expression(
      Kind::Item, position,
      {owner, keys.size() == 1 ? keys[0] : make_expression(Kind::Tuple, position, keys)});
}

Expression* ExpressionParser::parse_call(Expression* function) {
  std::vector<Expression*> operands{function};
  parse_arguments(operands);
  return make_expression(Kind::Call, function->position, std::move(operands));
}

std::string_view ExpressionParser::parse_dotted_name() {
  const std::string_view first = expect_token(TokenKind::Name, "a name").text;
  std::string_view last = first;
  while (accept_token(".")) {
    last = expect_token(TokenKind::Name, "a name").text;
  }
  return {first.begin(), last.end()};
}

Expression* ExpressionParser::parse_filter(Expression* input) {
  const std::string_view name = parse_dotted_name();
  std::vector<Expression*> operands{input};
  if (is_at_token("(")) {
    parse_arguments(operands);
  }
  Expression* filter = make_expression(Kind::Filter, name.begin(), std::move(operands));
  filter->name = name;
  filter->builtin = find_filter(name);
  return filter;
}

Expression* ExpressionParser::parse_test(Expression* input) {
  const bool negated = accept_token("not");
  const std::string_view name = parse_dotted_name();
  std::vector<Expression*> operands{input};
  if (is_at_token("(")) {
    parse_arguments(operands);
  } else if (is_at_token("is")) {
    throw_syntax_error(get_position(), "You cannot chain multiple tests with is");
  } else if ((is_at_token(TokenKind::Name) && !is_at_token("else") && !is_at_token("or") &&
              !is_at_token("and")) ||
             is_at_token(TokenKind::String) || is_at_token(TokenKind::Integer) ||
             is_at_token(TokenKind::Float) || is_at_token("[") || is_at_token("{")) {
    operands.push_back(parse_postfix_expression(parse_primary_expression()));
  }
  Expression* test = make_expression(Kind::Test, name.begin(), std::move(operands));
  test->name = name;
  test->builtin = find_test(name);
  return negated ? make_expression(Kind::Not, name.begin(), {test}) : test;
}

Expression* ExpressionParser::parse_argument() {
  const char* position = get_position();
  if (accept_token("*")) {
    return make_expression(Kind::Spread, position, {parse_expression()});
  }
  if (accept_token("**")) {
    return make_expression(Kind::SpreadNamed, position, {parse_expression()});
  }
  if (!is_at_token(TokenKind::Name) || next_[1].text != "=") {
    return parse_expression();
  }
  const std::string_view name = consume_token().text;
  consume_token();
  Expression* named = make_expression(Kind::Named, position, {parse_expression()});
  named->name = name;
  return named;
}

void ExpressionParser::parse_arguments(std::vector<Expression*>& operands) {
  consume_token();
  std::unordered_set<std::string_view> names;
  bool has_spread = false;
  while (!accept_token(")")) {
    const char* position = get_position();
    Expression* argument = parse_argument();
    const bool is_positional = !is_named_argument(argument) && argument->kind != Kind::Spread;
    if (operands.back()->kind == Kind::SpreadNamed ||
        (has_spread && !is_named_argument(argument)) || (is_positional && !names.empty())) {
      throw_syntax_error(
          position, "invalid syntax for function call expression: this argument is out of order");
    }
    if (argument->kind == Kind::Named && !names.insert(argument->name).second) {
      throw_syntax_error(position, fmt::format("keyword argument repeated: {}", argument->name));
    }
    has_spread = has_spread || argument->kind == Kind::Spread;
    operands.push_back(argument);
    if (!is_at_token(")")) {
      expect_token(",");
    }
  }
}

std::optional<Value> evaluate_literal(const Expression& expression) {
  const Kind kind = expression.kind;
  if (kind == Kind::Constant) {
    return expression.constant;
  }
  if (kind == Kind::Negative || kind == Kind::Positive) {
    const Value& number = expression.operands[0]->constant;
    if (!is_number(number) || number.is_bool()) {
      return std::nullopt;
    }
    return kind == Kind::Negative ? negate_value(number) : number;
  }
  if (kind != Kind::List && kind != Kind::Tuple && kind != Kind::Dict) {
    return std::nullopt;
  }
  List items;
  for (const Expression* operand : expression.operands) {
    std::optional<Value> item = evaluate_literal(*operand);
    const bool is_key = kind == Kind::Dict && items.size() % 2 == 0;
    if (!item || (is_key && (item->is_list() || item->is_dict()))) {
      return std::nullopt;
    }
    items.push_back(std::move(*item));
  }
  return make_collection(kind, std::move(items));
}

Value make_collection(Kind kind, List items) {
  if (kind != Kind::Dict) {
    return kind == Kind::List ? Value(std::move(items)) : Value::make_tuple(std::move(items));
  }
  Dict entries;
  entries.reserve(items.size() / 2);
  for (std::size_t index = 0; index < items.size(); index += 2) {
    entries.set_value(std::move(items[index]), std::move(items[index + 1]));
  }
  return entries;
}

}  // namespace drumlin::engine

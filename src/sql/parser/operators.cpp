// Prefix, infix and postfix operators, by precedence climbing.
#include <utility>

#include "sql/parser/parser.h"

namespace drumlin {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

Precedence get_next_precedence(Precedence precedence) {
  return static_cast<Precedence>(std::to_underlying(precedence) + 1);
}

std::string_view get_canonical_operator(std::string_view symbol) {
  if (symbol == "!=") {
    return "<>";
  }
  return symbol == "==" ? "=" : symbol;
}

/// Returns the kind of an operator whose repetitions form one node.
std::optional<Kind> find_chain_kind(std::string_view key) {
  if (key == "or") {
    return Kind::Or;
  }
  if (key == "and") {
    return Kind::And;
  }
  return key == "||" ? std::optional(Kind::Concatenation) : std::nullopt;
}

}  // namespace

const Expression* SqlParser::parse_expression(Precedence min_precedence) {
  const ScopedNesting nesting(*this);
  const Expression* left = parse_prefix_operation();
  for (std::optional<Precedence> precedence = find_infix_precedence();
       precedence && *precedence >= min_precedence; precedence = find_infix_precedence()) {
    left = parse_infix_operation(left, *precedence);
  }
  return left;
}

ast::Expressions SqlParser::parse_expression_list() {
  return parse_list([&] { return parse_expression(); });
}

std::optional<Precedence> SqlParser::find_infix_precedence() const {
  if (is_kind(TokenKind::Symbol)) {
    if (is_at_any({",", ")", "]", "}", ";", ":", "(", "=>", ":="})) {
      return std::nullopt;
    }
    if (is_at_any({"=", "<>", "!=", "<", ">", "<=", ">=", "=="}) || (is_at("!") && is_at("=", 1))) {
      return Precedence::Comparison;
    }
    if (is_at_any({"+", "-"}) || (is_at("||") && grammar_.has_additive_concatenation)) {
      return Precedence::Additive;
    }
    if (is_at_any({"*", "/", "%", "//"})) {
      return Precedence::Multiplicative;
    }
    if (is_at_any({"^", "**"})) {
      return Precedence::Power;
    }
    const bool is_operator =
        !is_at("!") && peek_token().key.find_first_not_of("|&<>=-~!*@#^?") == std::string::npos;
    return is_operator ? std::optional(Precedence::Other) : std::nullopt;
  }
  if (is_at_any({"or", "and"})) {
    return is_at("or") ? Precedence::Or : Precedence::And;
  }
  if (is_at_any({"is", "isnull", "notnull"}) || (is_at("not") && is_at("null", 1))) {
    return Precedence::Is;
  }
  const std::size_t offset = is_at("not") ? 1 : 0;
  if (is_at_any({"in", "between", "like", "ilike"}, offset) ||
      (is_at("similar", offset) && is_at("to", offset + 1)) ||
      (is_at_any({"rlike", "regexp", "glob", "overlaps"}, offset) &&
       !is_at_any({",", ")", "from"}, offset + 1))) {
    return Precedence::Predicate;
  }
  if (is_at("at") && is_at("time", 1) && is_at("zone", 2)) {
    return Precedence::TimeZone;
  }
  return is_at("collate") ? std::optional(Precedence::Collate) : std::nullopt;
}

const Expression* SqlParser::parse_prefix_operation() {
  const std::uint32_t begin = get_begin();
  Precedence precedence = Precedence::Prefix;
  if (is_at("not")) {
    precedence = Precedence::Not;
  } else if (is_at_any({"~", "@"})) {
    precedence = Precedence::Additive;
  } else if (!is_at_any({"-", "+", "connect_by_root"}) && !(is_in_connect_by_ && is_at("prior")) &&
             !(is_at("variadic") && is_identifier(1) && !is_reserved_word(1))) {
    return parse_postfix_operations(parse_primary());
  }
  Expression operation{.kind = Kind::Prefix, .text = std::string(read_token().key)};
  operation.operands = {parse_expression(precedence)};
  return add_expression(begin, std::move(operation));
}

const Expression* SqlParser::parse_infix_operation(const Expression* left, Precedence precedence) {
  Expression operation{.kind = Kind::Infix, .operands = {left}};
  const std::string_view key = peek_token().key;
  if (const std::optional<Kind> chain_kind = find_chain_kind(key)) {
    operation.kind = *chain_kind;
    while (accept_key(key)) {
      operation.operands.push_back(parse_expression(get_next_precedence(precedence)));
    }
  } else if (precedence == Precedence::Is) {
    parse_is_predicate(operation);
  } else if (precedence == Precedence::Predicate && key != "overlaps") {
    parse_keyword_predicate(operation);
  } else if (accept_key("collate")) {
    operation.kind = Kind::Collate;
    const std::uint32_t begin = get_begin();
    if (is_kind(TokenKind::String)) {
      operation.text = read_string();
    } else {
      read_qualified_name();
      operation.text = get_text(get_span_from(begin));
    }
  } else {
    if (accept_keys({"at", "time", "zone"})) {
      operation.text = "at time zone";
    } else {
      operation.text = accept_keys({"!", "="}) ? "<>" : get_canonical_operator(read_token().key);
    }
    parse_right_operand(operation, precedence);
  }
  return add_expression(left->span.begin, std::move(operation));
}

void SqlParser::parse_right_operand(Expression& operation, Precedence precedence) {
  operation.quantifier = parse_quantifier();
  if (operation.quantifier == ast::Quantifier::None) {
    operation.operands.push_back(parse_expression(get_next_precedence(precedence)));
    return;
  }
  operation.kind = Kind::Quantified;
  if (is_query_start()) {
    operation.query = parse_parenthesized_query();
  } else {
    operation.operands.push_back(parse_primary());
  }
}

ast::Quantifier SqlParser::parse_quantifier() {
  if (!is_at("(", 1) || !is_at_any({"any", "some", "all"})) {
    return ast::Quantifier::None;
  }
  return read_token().key == "all" ? ast::Quantifier::All : ast::Quantifier::Any;
}

void SqlParser::parse_is_predicate(Expression& predicate) {
  predicate.kind = Kind::Is;
  predicate.text = "null";
  if (!accept_key("is")) {
    predicate.is_negated = accept_keys({"not", "null"}) || read_token().key == "notnull";
    return;
  }
  const bool is_negated = accept_key("not");
  if (accept_keys({"distinct", "from"})) {
    predicate.kind = Kind::Infix;
    predicate.text = is_negated ? "is not distinct from" : "is distinct from";
    predicate.operands.push_back(parse_expression(Precedence::Comparison));
    return;
  }
  if (!is_at_any({"null", "true", "false", "unknown"})) {
    reject_token("`null`, `true`, `false` or `distinct from`");
  }
  predicate.is_negated = is_negated;
  predicate.text = read_token().key;
}

void SqlParser::parse_keyword_predicate(Expression& predicate) {
  predicate.is_negated = accept_key("not");
  if (accept_key("between")) {
    predicate.kind = Kind::Between;
    predicate.text = accept_key("symmetric") ? "symmetric" : "";
    predicate.operands.push_back(parse_expression(Precedence::Other));
    expect_key("and");
    predicate.operands.push_back(parse_expression(Precedence::Other));
    return;
  }
  if (!accept_key("in")) {
    parse_like_predicate(predicate);
    return;
  }
  predicate.kind = Kind::In;
  if (!is_at("(")) {
    predicate.text = "collection";
    predicate.operands.push_back(parse_expression(Precedence::Other));
  } else if (is_query_start()) {
    predicate.query = parse_parenthesized_query();
  } else {
    expect_key("(");
    predicate.operands.append_range(parse_expression_list());
    expect_key(")");
  }
}

void SqlParser::parse_like_predicate(Expression& predicate) {
  if (is_at("overlaps")) {
    reject_token("`like`, `in` or `between`");
  }
  predicate.kind = Kind::Like;
  predicate.text = accept_keys({"similar", "to"}) ? "similar to" : read_token().key;
  predicate.quantifier = parse_quantifier();
  predicate.operands.push_back(parse_expression(Precedence::Other));
  if (is_at("escape") && !is_at_any({",", ")", "from"}, 1)) {
    read_token();
    predicate.operands.push_back(parse_expression(Precedence::Other));
  }
}

const Expression* SqlParser::parse_postfix_operations(const Expression* operand) {
  while (is_kind(TokenKind::Symbol)) {
    Expression operation;
    if (accept_key("::")) {
      operation = {.kind = Kind::Cast, .type_span = parse_type_name(), .operands = {operand}};
      operation.text = get_text(operation.type_span);
    } else if (accept_key("[")) {
      operation.operands = {operand};
      parse_subscript(operation);
    } else if (is_at(".") && is_identifier(1) && is_at("(", 2)) {
      read_token();
      operation = parse_call({read_identifier()}, operand);
    } else if ((is_at(".") || (is_at(":") && grammar_.has_colon_paths)) && is_identifier(1)) {
      const Kind kind = read_token().key == "." ? Kind::Field : Kind::Path;
      operation = {.kind = kind, .name = {read_identifier()}, .operands = {operand}};
    } else if (accept_keys({"(", "+", ")"})) {
      operation = {.kind = Kind::OuterJoinMarker, .operands = {operand}};
    } else {
      break;
    }
    operand = add_expression(operand->span.begin, std::move(operation));
  }
  return operand;
}

void SqlParser::parse_subscript(Expression& subscript) {
  do {
    subscript.operands.push_back(is_at_any({":", "]"}) ? add_implicit_expression(Kind::Null)
                                                       : parse_expression());
  } while (subscript.operands.size() < 4 && accept_key(":"));
  subscript.kind = subscript.operands.size() == 2 ? Kind::Subscript : Kind::Slice;
  if (subscript.kind == Kind::Subscript && subscript.operands.back()->span.empty()) {
    reject_token("an index");
  }
  expect_key("]");
}

}  // namespace drumlin

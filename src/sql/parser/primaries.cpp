// Literals, names, stars, and the expressions that a keyword or a parenthesis delimits.
#include <utility>

#include "sql/parser/parser.h"

namespace drumlin {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

bool is_interval_unit(std::string_view word) {
  if (word.ends_with('s')) {
    word.remove_suffix(1);
  }
  constexpr auto units = std::to_array<std::string_view>(
      {"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond",
       "microsecond", "decade", "century", "centurie", "millennium", "millennia"});
  return std::ranges::contains(units, word);
}

}  // namespace

const Expression* SqlParser::parse_primary() {
  const std::uint32_t begin = get_begin();
  if (is_kind(TokenKind::Number)) {
    return add_expression(begin,
                          {.kind = Kind::Number, .text = std::string(get_text(read_token().span))});
  }
  if (is_kind(TokenKind::String)) {
    return add_expression(begin, {.kind = Kind::String, .text = read_string()});
  }
  if (!is_identifier()) {
    return add_expression(begin, parse_symbol_primary());
  }
  std::optional<Expression> keyword_primary = parse_keyword_primary();
  return add_expression(begin,
                        keyword_primary ? std::move(*keyword_primary) : parse_name_primary());
}

Expression SqlParser::parse_symbol_primary() {
  if (is_at("(")) {
    return parse_parenthesized();
  }
  if (is_at("[")) {
    return parse_list_literal();
  }
  if (is_at("{")) {
    return parse_pairs(Kind::Struct);
  }
  if (is_at("*")) {
    return parse_star({});
  }
  if (!is_at_any({"$", "#", "?"})) {
    reject_token("an expression");
  }
  return parse_parameter({});
}

std::optional<Expression> SqlParser::parse_keyword_primary() {
  if (is_at(".", 1)) {
    return std::nullopt;
  }
  if (accept_key("null")) {
    return Expression{.kind = Kind::Null};
  }
  if (is_at_any({"true", "false"})) {
    return Expression{.kind = Kind::Boolean, .text = std::string(read_token().key)};
  }
  if (is_at("case")) {
    return parse_case();
  }
  if (is_at_any({"select", "from", "where", "group", "having", "order", "union", "intersect", "on",
                 "and", "or", "then", "when", "else", "as", "in", "is", "distinct", "with"})) {
    reject_token("an expression");
  }
  if (is_at("u") && is_at("&", 1) && is_adjacent(1) && is_adjacent(2) &&
      !is_kind(TokenKind::Word, 2)) {
    reject_token("a string without Unicode escapes");
  }
  if (is_at("interval") && (is_kind(TokenKind::String, 1) || is_kind(TokenKind::Number, 1) ||
                            is_at("(", 1) || is_interval_unit(peek_token(2).key))) {
    return parse_interval();
  }
  if ((is_kind(TokenKind::String, 1) && is_kind(TokenKind::Word)) ||
      (is_at_any({"time", "timestamp"}) && is_at_any({"with", "without"}, 1)) ||
      (is_at("double") && is_at("precision", 1))) {
    return parse_typed_literal();
  }
  if (is_at("array") && is_at("[", 1) && !grammar_.has_colon_paths) {
    read_token();
    return parse_list_literal();
  }
  if (is_at("map") && is_at("{", 1)) {
    read_token();
    return parse_pairs(Kind::Map);
  }
  if (!is_at("(", 1)) {
    return std::nullopt;
  }
  if (is_at_any({"cast", "try_cast"})) {
    return parse_cast();
  }
  if (accept_key("exists")) {
    return Expression{.kind = Kind::Exists, .query = parse_parenthesized_query()};
  }
  if (is_at("array") && is_query_start(1)) {
    read_token();
    return Expression{
        .kind = Kind::Subquery, .text = "array", .query = parse_parenthesized_query()};
  }
  return is_at("columns") ? std::optional(parse_star({})) : std::nullopt;
}

Expression SqlParser::parse_name_primary() {
  if (is_at("identifier") && is_at("(", 1) && is_kind(TokenKind::String, 2) && is_at(")", 3)) {
    accept_keys({"identifier", "("});
    Expression column{.kind = Kind::Column, .name = read_name_in_string()};
    expect_key(")");
    return column;
  }
  const bool is_niladic_function =
      !is_at(".", 1) && is_at_any({"current_date", "current_time", "current_timestamp", "localtime",
                                   "localtimestamp", "current_user", "current_role",
                                   "current_schema", "current_catalog", "session_user"});
  ast::Identifiers name = read_qualified_name();
  if (is_niladic_function || (is_at("(") && !(is_at("+", 1) && is_at(")", 2)))) {
    return parse_call(std::move(name));
  }
  if (is_at(".") && is_at_any({"*", "$"}, 1)) {
    read_token();
    return is_at("*") ? parse_star(std::move(name)) : parse_parameter(std::move(name));
  }
  return {.kind = Kind::Column, .name = std::move(name)};
}

Expression SqlParser::parse_parenthesized() {
  if (is_query_start()) {
    return {.kind = Kind::Subquery, .query = parse_parenthesized_query()};
  }
  expect_key("(");
  Expression group{.kind = Kind::Row};
  if (!is_at(")")) {
    group.operands = parse_expression_list();
  }
  expect_key(")");
  if (group.operands.size() == 1) {
    group.kind = Kind::Parenthesized;
  }
  return group;
}

Expression SqlParser::parse_case() {
  expect_key("case");
  Expression result{.kind = Kind::Case};
  if (!is_at("when")) {
    result.kind = Kind::SimpleCase;
    result.operands.push_back(parse_expression());
  }
  expect_key("when");
  do {
    result.operands.push_back(parse_expression());
    expect_key("then");
    result.operands.push_back(parse_expression());
  } while (accept_key("when"));
  if (accept_key("else")) {
    result.operands.push_back(parse_expression());
  }
  expect_key("end");
  return result;
}

Expression SqlParser::parse_cast() {
  Expression cast{.kind = read_token().key == "cast" ? Kind::Cast : Kind::TryCast};
  expect_key("(");
  cast.operands = {parse_expression()};
  expect_key("as");
  cast.type_span = parse_type_name();
  cast.text = get_text(cast.type_span);
  expect_key(")");
  return cast;
}

Expression SqlParser::parse_typed_literal() {
  const std::uint32_t begin = get_begin();
  if (is_at_any({"x", "b"}) && is_adjacent(1)) {
    read_token();
    read_string();
    return {.kind = Kind::Binary, .text = std::string(get_text(get_span_from(begin)))};
  }
  if (is_at("n") && is_adjacent(1)) {
    read_token();
    return {.kind = Kind::String, .text = read_string()};
  }
  Expression cast{.kind = Kind::Cast, .type_span = parse_type_name()};
  cast.text = get_text(cast.type_span);
  if (!is_kind(TokenKind::String)) {
    reject_token("a string");
  }
  cast.operands = {parse_primary()};
  return cast;
}

Expression SqlParser::parse_interval() {
  const ScopedNesting nesting(*this);
  expect_key("interval");
  Expression interval{.kind = Kind::Interval, .operands = {parse_primary()}};
  if (is_interval_unit(peek_token().key)) {
    interval.text = read_token().key;
  }
  return interval;
}

Expression SqlParser::parse_list_literal() {
  expect_key("[");
  Expression list{.kind = Kind::List};
  if (!is_at("]")) {
    list.operands = parse_expression_list();
  }
  if (list.operands.size() == 1 && accept_key("for")) {
    list.kind = Kind::Comprehension;
    list.name = parse_list([&] { return read_identifier(); });
    expect_key("in");
    list.operands.insert(list.operands.begin(), parse_expression());
    if (accept_key("if")) {
      list.operands.push_back(parse_expression());
    }
  }
  expect_key("]");
  return list;
}

Expression SqlParser::parse_pairs(Kind kind) {
  expect_key("{");
  Expression pairs{.kind = kind};
  while (!accept_key("}")) {
    const std::uint32_t begin = get_begin();
    const bool is_constant_key =
        is_at(":", 1) && (is_kind(TokenKind::String) || (kind == Kind::Struct && is_identifier()));
    pairs.operands.push_back(
        is_constant_key ? add_expression(begin, {.kind = Kind::String, .text = read_alias().name})
                        : parse_expression());
    expect_key(":");
    pairs.operands.push_back(parse_expression());
    if (!is_at("}")) {
      expect_key(",");
    }
  }
  return pairs;
}

Expression SqlParser::parse_parameter(ast::Identifiers qualifier) {
  const std::uint32_t begin = get_begin();
  if (read_token().key != "?") {
    if (!is_adjacent() || !(is_kind(TokenKind::Number) || is_kind(TokenKind::Word))) {
      reject_token("a parameter's name or number");
    }
    read_token();
  }
  return {.kind = Kind::Parameter,
          .text = std::string(get_text(get_span_from(begin))),
          .name = std::move(qualifier)};
}

Expression SqlParser::parse_star(ast::Identifiers qualifier) {
  Expression star{.kind = Kind::Star, .name = std::move(qualifier)};
  ast::StarClauses clauses;
  if (accept_keys({"columns", "("})) {
    clauses.pattern_operator = "columns";
    clauses.pattern = parse_argument("columns", 1);
    expect_key(")");
    star.star = &tree_.stars.emplace_back(std::move(clauses));
    return star;
  }
  expect_key("*");
  const auto parse_one_or_more = [&](auto parse_item) {
    std::vector<decltype(parse_item())> items;
    if (accept_key("(")) {
      items = parse_list(parse_item);
      expect_key(")");
    } else {
      items.push_back(parse_item());
    }
    return items;
  };
  const auto parse_pattern = [&] {
    const std::size_t offset = is_at("not") ? 1 : 0;
    if (clauses.pattern == nullptr && is_at_any({"like", "ilike", "glob", "similar"}, offset)) {
      clauses.pattern_operator = accept_key("not") ? "not " : "";
      clauses.pattern_operator += accept_keys({"similar", "to"}) ? "similar to" : read_token().key;
      clauses.pattern = parse_expression(Precedence::Prefix);
    }
  };
  parse_pattern();
  if (accept_key("exclude")) {
    clauses.exclude = parse_one_or_more([&] { return read_qualified_name(); });
  }
  if (accept_key("replace")) {
    clauses.replace = parse_one_or_more([&] {
      const ScopedNesting nesting(*this);
      ast::SelectItem item = parse_select_item();
      if (!item.alias) {
        reject_token("`as`");
      }
      return item;
    });
  }
  if (accept_key("rename")) {
    clauses.rename = parse_one_or_more([&] {
      ast::Identifiers column = read_qualified_name();
      accept_key("as");
      return ast::StarRename{.column = std::move(column), .new_name = read_identifier()};
    });
  }
  parse_pattern();
  star.star = &tree_.stars.emplace_back(std::move(clauses));
  return star;
}

}  // namespace drumlin

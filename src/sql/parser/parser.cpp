#include "sql/parser/parser.h"

#include <algorithm>
#include <array>
#include <utility>

namespace drumlin {
namespace {

/// The words that end an expression or a table, and so are no alias unless `as` precedes them.
constexpr auto reserved_words = std::to_array<std::string_view>(
    {"and",     "as",    "asc",    "between", "case",      "cross", "desc",   "distinct",
     "else",    "end",   "except", "fetch",   "for",       "from",  "full",   "group",
     "having",  "ilike", "in",     "inner",   "intersect", "into",  "is",     "join",
     "lateral", "left",  "like",   "limit",   "natural",   "not",   "null",   "offset",
     "on",      "or",    "order",  "qualify", "returning", "right", "select", "then",
     "union",   "using", "when",   "where",   "window",    "with"});
static_assert(std::ranges::is_sorted(reserved_words));

}  // namespace

SqlParser::SqlParser(ast::SyntaxTree& tree, LexicalRules lexical_rules, Grammar grammar)
    : TokenCursor(tree.sql, lexical_rules),
      tree_(tree),
      grammar_(grammar),
      lexical_rules_(lexical_rules) {}

SqlParser::ScopedNesting::ScopedNesting(SqlParser& parser) : depth_(parser.depth_) {
  if (depth_ >= max_sql_height) {
    reject_nesting(parser.peek_token().span, max_sql_height);
  }
  ++depth_;
}

ast::Span SqlParser::complete_node(std::uint32_t begin) {
  const ast::Span span = get_span_from(begin);
  std::size_t child_height = 0;
  for (; !subtrees_.empty() && subtrees_.back().begin >= begin; subtrees_.pop_back()) {
    child_height = std::max(child_height, subtrees_.back().height);
  }
  if (child_height >= max_sql_height) {
    reject_nesting(span, max_sql_height);
  }
  subtrees_.push_back({.begin = begin, .height = child_height + 1});
  return span;
}

const ast::Expression* SqlParser::add_expression(std::uint32_t begin, ast::Expression expression) {
  expression.span = complete_node(begin);
  expression.index = static_cast<std::uint32_t>(tree_.expressions.size());
  return &tree_.expressions.emplace_back(std::move(expression));
}

ast::TableReference* SqlParser::add_table(std::uint32_t begin, ast::TableReference table) {
  table.span = complete_node(begin);
  table.index = static_cast<std::uint32_t>(tree_.tables.size());
  return &tree_.tables.emplace_back(std::move(table));
}

ast::Query* SqlParser::add_query(std::uint32_t begin, ast::Query query) {
  query.span = complete_node(begin);
  query.body_span = query.span;
  query.index = static_cast<std::uint32_t>(tree_.queries.size());
  return &tree_.queries.emplace_back(std::move(query));
}

const ast::Expression* SqlParser::add_implicit_expression(ast::ExpressionKind kind) {
  const std::uint32_t end = get_span_from(0).end;
  return &tree_.expressions.emplace_back(ast::Expression{
      .kind = kind,
      .index = static_cast<std::uint32_t>(tree_.expressions.size()),
      .span = {.begin = end, .end = end},
      .star = kind == ast::ExpressionKind::Star ? &tree_.stars.emplace_back() : nullptr});
}

bool SqlParser::is_list_end() const {
  if (is_at_any({"limit", "offset"})) {  // Snowflake does not reserve these words.
    return is_kind(TokenKind::Number, 1);
  }
  if (is_at("window")) {
    return is_at("as", 2) && is_at("(", 3);
  }
  return is_at_end() || is_at_any({")", "]", "}", ";", "from", "where", "group", "having",
                                   "qualify", "order", "union", "intersect", "except"});
}

bool SqlParser::is_reserved_word(std::size_t offset) const {
  const std::string_view key = peek_token(offset).key;
  return std::ranges::binary_search(reserved_words, key) ||
         (grammar_.has_minus_operator && key == "minus");
}

ast::Identifier SqlParser::read_alias() {
  if (!is_kind(TokenKind::String)) {
    return read_identifier();
  }
  const ast::Span span = peek_token().span;
  return {.name = read_string(), .is_quoted = true, .span = span};
}

ast::Identifiers SqlParser::read_name_in_string() {
  const ast::Span span = peek_token().span;
  const std::string text = read_string();
  try {
    TokenCursor cursor(text, lexical_rules_);
    ast::Identifiers name = cursor.read_qualified_name();
    cursor.expect_end();
    for (ast::Identifier& part : name) {
      part.span = span;
    }
    return name;
  } catch (const ParseException&) {
    throw ParseException({.message = "expected a name in the string", .span = span});
  }
}

ast::Identifiers SqlParser::parse_column_names() {
  expect_key("(");
  ast::Identifiers names = parse_list([&] {
    // Snowflake accepts `using (t.a)`, and ignores the qualifier.
    ast::Identifier name = is_at(".", 1) ? read_qualified_name().back() : read_alias();
    if (is_identifier()) {
      parse_type_name();
    }
    return name;
  });
  expect_key(")");
  return names;
}

ast::Span SqlParser::parse_type_name() {
  const std::uint32_t begin = get_begin();
  const bool is_interval = is_at("interval");
  const bool is_time = is_at_any({"time", "timestamp"});
  if (is_at("national")) {
    read_token();
  }
  read_qualified_name();
  accept_any({"precision", "varying"});
  if (is_interval && is_at("to", 1)) {
    read_token();
    read_token();
    read_token();
  }
  if (is_at("(")) {
    skip_group();
  }
  if (is_time && is_at_any({"with", "without"}) && is_at_any({"time", "local"}, 1)) {
    read_token();
    accept_key("local");
    expect_key("time");
    expect_key("zone");
  }
  // Where paths exist, `x::array[0]` is a subscript.
  while (!grammar_.has_colon_paths && is_at("[") &&
         (is_at("]", 1) || (is_kind(TokenKind::Number, 1) && is_at("]", 2)))) {
    skip_group();
  }
  return get_span_from(begin);
}

}  // namespace drumlin

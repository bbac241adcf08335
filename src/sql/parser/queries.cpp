// Queries: `with`, set operations, `select` and its clauses, and `values`.
#include <utility>

#include "sql/parser/parser.h"

namespace drumlin {

using ast::Query;
using ast::QueryKind;

bool SqlParser::is_query_start(std::size_t offset) const {
  // Only the outermost parentheses may be followed by anything: `((select 1) + 1)` is no query.
  for (const std::size_t first_offset = offset; is_at("(", offset); ++offset) {
    if (offset != first_offset &&
        !is_at_any({")", "union", "intersect", "except", "minus", "order", "limit", "offset"},
                   get_offset_after_group(offset))) {
      return false;
    }
  }
  if (is_at_any({"table", "pivot", "unpivot"}, offset)) {
    return (is_identifier(offset + 1) && !is_reserved_word(offset + 1)) ||
           (!is_at("table", offset) && is_at("(", offset + 1));
  }
  return is_at_any({"select", "with", "from"}, offset) ||
         (is_at("values", offset) && is_at("(", offset + 1));
}

const Query* SqlParser::parse_query() {
  const ScopedNesting nesting(*this);
  const std::uint32_t begin = get_begin();
  bool is_recursive = false;
  std::vector<ast::CommonTableExpression> ctes;
  if (accept_key("with")) {
    do {
      ctes.push_back(parse_cte(is_recursive));
    } while (accept_key(",") && !is_at("select"));
  }
  Query* query = parse_set_operations(false);
  query->is_recursive = is_recursive;
  query->ctes = std::move(ctes);
  if (accept_keys({"order", "by"})) {
    query->order_by = parse_sort_keys();
  }
  while (parse_limit_clause(*query)) {
  }
  if (is_at("for") && is_at_any({"update", "share", "no", "key"}, 1)) {
    const std::uint32_t locking_begin = get_begin();
    while (!is_at_end() && !is_at_any({")", ";"})) {
      skip_group();
    }
    query->locking = get_span_from(locking_begin);
  }
  query->span = complete_node(begin);
  return query;
}

const Query* SqlParser::parse_parenthesized_query() {
  expect_key("(");
  const Query* query = parse_query();
  expect_key(")");
  return query;
}

ast::CommonTableExpression SqlParser::parse_cte(bool& is_recursive) {
  if (is_at("recursive") && !is_at("as", 1) && is_identifier(1)) {
    read_token();
    is_recursive = true;
  }
  const std::uint32_t begin = get_begin();
  ast::CommonTableExpression cte{.name = read_identifier()};
  if (is_at("(") && !is_query_start()) {
    cte.column_aliases = parse_column_names();
  }
  accept_key("as");  // Optional in Snowflake.
  if (!accept_key("materialized")) {
    accept_keys({"not", "materialized"});
  }
  cte.query = parse_parenthesized_query();
  cte.span = get_span_from(begin);
  return cte;
}

std::optional<ast::SetOperator> SqlParser::find_set_operator() const {
  if (is_at("union")) {
    return ast::SetOperator::Union;
  }
  if (is_at("intersect")) {
    return ast::SetOperator::Intersect;
  }
  if (is_at("except") || (grammar_.has_minus_operator && is_at("minus"))) {
    return ast::SetOperator::Except;
  }
  return std::nullopt;
}

Query* SqlParser::parse_set_operations(bool only_intersections) {
  const auto parse_operand = [&] {
    return only_intersections ? parse_query_operand() : parse_set_operations(true);
  };
  const std::uint32_t begin = get_begin();
  Query* left = parse_operand();
  Query operation{.kind = QueryKind::SetOperation};
  std::uint32_t operation_end = 0;
  const auto complete_operation = [&] {
    left = add_query(begin, std::exchange(operation, {.kind = QueryKind::SetOperation}));
    left->span.end = operation_end;
    left->body_span = left->span;
  };
  while (const std::optional<ast::SetOperator> set_operator = find_set_operator()) {
    if (only_intersections && set_operator != ast::SetOperator::Intersect) {
      break;
    }
    read_token();
    const bool keeps_duplicates = !accept_key("distinct") && accept_key("all");
    const bool matches_by_name = accept_keys({"by", "name"});
    if (!operation.operands.empty() &&
        (operation.set_operator != set_operator || operation.keeps_duplicates != keeps_duplicates ||
         operation.matches_by_name != matches_by_name)) {
      complete_operation();
    }
    if (operation.operands.empty()) {
      operation.set_operator = *set_operator;
      operation.keeps_duplicates = keeps_duplicates;
      operation.matches_by_name = matches_by_name;
      operation.operands.push_back(left);
    }
    operation.operands.push_back(parse_operand());
    operation_end = operation.operands.back()->span.end;
  }
  if (!operation.operands.empty()) {
    complete_operation();
  }
  return left;
}

Query* SqlParser::parse_query_operand() {
  const std::uint32_t begin = get_begin();
  if (is_at("(")) {
    return add_query(begin,
                     {.kind = QueryKind::Parenthesized, .operands = {parse_parenthesized_query()}});
  }
  if (is_at("values")) {
    return parse_values();
  }
  if (is_at_any({"select", "from"})) {
    return parse_select();
  }
  if (!is_at_any({"table", "pivot", "unpivot"})) {
    reject_token("a query");
  }
  Query query{.from = accept_key("table") ? parse_table() : parse_pivot_statement()};
  const ast::Expression* star = add_implicit_expression(ast::ExpressionKind::Star);
  query.items = {{.expression = star, .span = star->span}};
  return add_query(begin, std::move(query));
}

Query* SqlParser::parse_values() {
  const std::uint32_t begin = get_begin();
  expect_key("values");
  Query query{.kind = QueryKind::Values};
  while (true) {
    expect_key("(");
    query.rows.push_back(parse_expression_list());
    expect_key(")");
    // In `from values (1), (2), other_table` the last comma is a join.
    if (!is_at(",") || !is_at_any({"(", ")"}, 1)) {
      break;
    }
    read_token();
    if (is_at(")")) {
      break;
    }
  }
  return add_query(begin, std::move(query));
}

Query* SqlParser::parse_select() {
  const std::uint32_t begin = get_begin();
  Query query;
  if (accept_key("from")) {
    query.from = parse_from_list();
  }
  if (accept_key("select")) {
    parse_select_list(query);
  } else {
    const ast::Expression* star = add_implicit_expression(ast::ExpressionKind::Star);
    query.items = {{.expression = star, .span = star->span}};
  }
  if (query.from == nullptr && accept_key("from")) {
    query.from = parse_from_list();
  }
  while (parse_select_clause(query)) {
  }
  return add_query(begin, std::move(query));
}

void SqlParser::parse_select_list(Query& query) {
  query.is_distinct = !accept_key("all") && accept_key("distinct");
  if (query.is_distinct && accept_keys({"on", "("})) {
    query.distinct_on = parse_expression_list();
    expect_key(")");
  }
  if (is_at("top") && is_kind(TokenKind::Number, 1)) {
    read_token();
    query.limit = parse_primary();
  }
  query.items = parse_list([&] { return parse_select_item(); });
}

ast::SelectItem SqlParser::parse_select_item() {
  const std::uint32_t begin = get_begin();
  ast::SelectItem item;
  if (grammar_.has_prefix_aliases && is_at(":", 1) &&
      (is_identifier() || is_kind(TokenKind::String))) {
    item.alias = read_alias();
    read_token();
  }
  item.expression = parse_expression();
  // A reserved word that ends the item is an alias: dialects reserve different words.
  const bool is_bare_alias =
      is_identifier() && (!is_reserved_word() ||
                          (is_at_any({",", "from"}, 1) && !find_set_operator() && !is_at("as")));
  if (!item.alias && (is_bare_alias || accept_key("as"))) {
    item.alias = read_alias();
  }
  item.span = get_span_from(begin);
  return item;
}

/// Parses one clause that `query` does not have yet, and returns whether there was one.
bool SqlParser::parse_select_clause(Query& query) {
  const auto parse_condition = [&](std::initializer_list<std::string_view> keys,
                                   const ast::Expression*& condition) {
    const bool is_present = condition == nullptr && accept_keys(keys);
    if (is_present) {
      const bool was_in_connect_by = std::exchange(is_in_connect_by_, *keys.begin() == "connect");
      condition = parse_expression();
      is_in_connect_by_ = was_in_connect_by;
    }
    return is_present;
  };
  if (parse_condition({"where"}, query.where) || parse_condition({"having"}, query.having) ||
      parse_condition({"qualify"}, query.qualify) ||
      parse_condition({"start", "with"}, query.start_with) ||
      parse_condition({"connect", "by"}, query.connect_by)) {
    return true;
  }
  if (query.group_by.empty() && !query.groups_by_all && accept_keys({"group", "by"})) {
    query.groups_by_all = accept_any({"all", "*"});
    if (!query.groups_by_all) {
      query.group_by = parse_list([&] { return parse_grouping_element(); });
    }
    return true;
  }
  if (query.windows.empty() && accept_key("window")) {
    query.windows = parse_list([&] {
      ast::Identifier name = read_identifier();
      expect_key("as");
      return ast::NamedWindow{.name = std::move(name), .window = parse_window()};
    });
    return true;
  }
  if (query.sample.empty() && is_at("using") && is_at("sample", 1)) {
    query.sample = parse_sample();
    return true;
  }
  return false;
}

const ast::Expression* SqlParser::parse_grouping_element() {
  const ScopedNesting nesting(*this);
  const std::uint32_t begin = get_begin();
  ast::Expression sets{.kind = ast::ExpressionKind::GroupingSets};
  if (accept_keys({"grouping", "sets"})) {
    sets.text = "grouping sets";
  } else if (is_at_any({"rollup", "cube"}) && is_at("(", 1)) {
    sets.text = read_token().key;
  } else {
    return parse_expression();
  }
  expect_key("(");
  sets.operands = parse_list([&] { return parse_grouping_element(); });
  expect_key(")");
  return add_expression(begin, std::move(sets));
}

/// Parses one of `limit`, `offset` and `fetch`, and returns whether there was one.
bool SqlParser::parse_limit_clause(Query& query) {
  if (query.offset == nullptr && accept_key("offset")) {
    query.offset = parse_expression();
    accept_any({"row", "rows"});
    return true;
  }
  if (query.limit != nullptr || !is_at_any({"limit", "fetch"})) {
    return false;
  }
  const bool is_fetch = read_token().key == "fetch";
  if (is_fetch) {
    accept_any({"first", "next"});
  } else if (accept_key("all")) {
    return true;
  }
  if (is_at_any({"row", "rows"})) {
    reject_token("a row count");
  }
  query.limit = is_at("%", 1) ? parse_primary() : parse_expression();
  query.has_limit_modifier = accept_any({"%", "percent"});
  if (is_fetch) {
    accept_any({"row", "rows"});
    query.has_limit_modifier |= !accept_key("only") && accept_keys({"with", "ties"});
  }
  return true;
}

}  // namespace drumlin

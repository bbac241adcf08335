// The `from` clause: joins, tables, subqueries and table functions.
#include <utility>

#include "sql/parser/parser.h"

namespace drumlin {

using ast::JoinType;
using ast::TableKind;
using ast::TableReference;

const TableReference* SqlParser::parse_from_list() {
  const TableReference* left = parse_joins();
  while (accept_key(",") && !is_list_end() && !is_at("select")) {
    const TableReference* right = parse_joins();
    left = add_table(
        left->span.begin,
        {.kind = TableKind::Join, .join_type = JoinType::Comma, .left = left, .right = right});
  }
  return left;
}

const TableReference* SqlParser::parse_joins() {
  const TableReference* left = parse_table();
  while (std::optional<TableReference> join = parse_join_operator()) {
    join->left = left;
    join->right = parse_table();
    if (accept_keys({"match_condition", "("})) {
      join->match_condition = parse_expression();
      expect_key(")");
    }
    if (accept_key("on")) {
      join->condition = parse_expression();
    } else if (is_at("(", 1) && accept_key("using")) {
      join->using_columns = parse_column_names();
    }
    left = add_table(left->span.begin, std::move(*join));
    while (is_pivot_clause()) {
      left = parse_pivot_clause(left);
    }
  }
  return left;
}

std::optional<TableReference> SqlParser::parse_join_operator() {
  if (!is_at_any({"join", "natural", "asof", "inner", "left", "right", "full", "cross", "semi",
                  "anti", "positional"})) {
    return std::nullopt;
  }
  TableReference join{.kind = TableKind::Join};
  join.is_natural = accept_key("natural");
  join.is_asof = accept_key("asof");
  constexpr auto join_types =
      std::to_array<std::pair<std::string_view, JoinType>>({{"inner", JoinType::Inner},
                                                            {"left", JoinType::Left},
                                                            {"right", JoinType::Right},
                                                            {"full", JoinType::Full},
                                                            {"cross", JoinType::Cross},
                                                            {"semi", JoinType::Semi},
                                                            {"anti", JoinType::Anti},
                                                            {"positional", JoinType::Positional}});
  for (const auto& [keyword, join_type] : join_types) {
    if (accept_key(keyword)) {
      join.join_type = join_type;
      break;
    }
  }
  accept_key("outer");
  accept_key("directed");
  expect_key("join");
  return join;
}

const TableReference* SqlParser::parse_table() {
  const ScopedNesting nesting(*this);
  const std::uint32_t begin = get_begin();
  std::optional<ast::Identifier> prefix_alias;
  if (grammar_.has_prefix_aliases && is_identifier() && is_at(":", 1)) {
    prefix_alias = read_identifier();
    read_token();
  }
  const bool is_lateral = accept_key("lateral");
  TableReference* table = parse_table_source();
  table->is_lateral |= is_lateral;
  if (prefix_alias) {
    table->alias = std::move(prefix_alias);
  }
  parse_table_suffixes(*table);
  table->span = complete_node(begin);
  while (is_pivot_clause()) {
    table = parse_pivot_clause(table);
  }
  return table;
}

TableReference* SqlParser::parse_table_source() {
  const std::uint32_t begin = get_begin();
  TableReference table;
  if (is_at("(") && (!is_query_start() || is_aliased_values(1))) {
    read_token();
    TableReference* inner = &tree_.tables[parse_from_list()->index];
    expect_key(")");
    inner->is_parenthesized = true;
    return inner;
  }
  if (is_at("(") || (is_at("values") && is_at("(", 1))) {
    table.kind = TableKind::Subquery;
    table.query = is_at("(") ? parse_parenthesized_query() : parse_values();
  } else if (is_kind(TokenKind::String) || is_at("@")) {
    table.kind = TableKind::File;
    do {
      read_token();
    } while (is_adjacent() && !is_at_end() && !is_at_any({",", "(", ")", ";"}));
  } else if (is_at_any({"table", "identifier"}) && is_at("(", 1) &&
             (is_at("table") || is_kind(TokenKind::String, 2))) {
    read_token();
    read_token();
    if (is_kind(TokenKind::String)) {
      table.name = read_name_in_string();
    } else {
      parse_table_call(table);
    }
    expect_key(")");
  } else {
    parse_table_call(table);
  }
  if (table.kind != TableKind::Function) {
    table.source_span = get_span_from(begin);
  }
  return add_table(begin, std::move(table));
}

/// Whether `values (1), (2) as t (a)` starts at `offset`. It is a table, and not a query.
bool SqlParser::is_aliased_values(std::size_t offset) const {
  if (!is_at("values", offset)) {
    return false;
  }
  do {
    offset = get_offset_after_group(offset + 1);
  } while (is_at(",", offset));
  return is_at("as", offset) || (is_identifier(offset) && !is_reserved_word(offset));
}

/// Parses a table's name, or a call of a table function.
void SqlParser::parse_table_call(TableReference& table) {
  // `only t` excludes the tables that inherit from `t`, which no node represents.
  if ((is_reserved_word() && !is_at(".", 1) && is_list_end()) || is_at_any({"select", "only"})) {
    reject_token("a table");
  }
  const std::uint32_t begin = get_begin();
  ast::Identifiers name = read_qualified_name();
  if (!is_at("(")) {
    table.name = std::move(name);
    return;
  }
  table.kind = TableKind::Function;
  table.function = add_expression(begin, parse_call(std::move(name)));
  table.source_span = table.function->span;
  table.has_ordinality = accept_keys({"with", "ordinality"});
}

bool SqlParser::is_table_alias() const {
  if (is_at("window")) {
    return !is_list_end();
  }
  if (!is_identifier() || is_reserved_word() || is_pivot_clause()) {
    return false;
  }
  if (is_at_any({"asof", "semi", "anti", "positional"})) {
    return !is_at_any({"join", "left", "right", "full", "inner", "semi", "anti"}, 1);
  }
  if (is_at_any({"match_condition", "match_recognize"})) {
    return !is_at("(", 1);
  }
  if (is_at_any({"start", "connect"})) {
    return !is_at_any({"with", "by"}, 1);
  }
  return !is_at_any({"set", "values"});  // These follow the target of `update` and `insert`.
}

void SqlParser::parse_table_suffixes(TableReference& table) {
  while (true) {
    const bool is_sample =
        is_at("tablesample") ||
        (is_at("sample") && (is_at_any({"(", "bernoulli", "row", "system", "block"}, 1)));
    if (is_sample && table.sample.empty()) {
      table.sample = parse_sample();
    } else if (is_at_any({"at", "before", "changes"}) && is_at("(", 1) && is_at("=>", 3)) {
      table.time_travel = parse_time_travel();
    } else if (!table.alias && (is_table_alias() || accept_key("as"))) {
      table.alias = read_alias();
      if (is_at("(")) {
        table.column_aliases = parse_column_names();
      }
    } else {
      return;
    }
  }
}

ast::Span SqlParser::parse_sample() {
  const std::uint32_t begin = get_begin();
  accept_key("using");
  read_token();
  accept_any({"bernoulli", "row", "system", "block", "reservoir"});
  const bool is_parenthesized = is_at("(");
  skip_group();
  if (!is_parenthesized) {
    accept_any({"%", "percent", "rows"});
    if (is_at("(")) {
      skip_group();
    }
  }
  if (is_at("(", 1) && accept_any({"repeatable", "seed"})) {
    skip_group();
  }
  return get_span_from(begin);
}

ast::Span SqlParser::parse_time_travel() {
  const std::uint32_t begin = get_begin();
  while (is_at("(", 1) && accept_any({"at", "before", "changes", "end"})) {
    skip_group();
  }
  return get_span_from(begin);
}

}  // namespace drumlin

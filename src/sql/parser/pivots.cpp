// `pivot` and `unpivot`, as a clause of a table and as DuckDB's statement.
#include <utility>

#include "sql/parser/parser.h"

namespace drumlin {

using ast::TableKind;
using ast::TableReference;

bool SqlParser::is_pivot_clause() const {
  return is_at_any({"pivot", "unpivot"}) && is_at_any({"(", "include", "exclude"}, 1);
}

TableReference* SqlParser::parse_pivot_clause(const TableReference* input) {
  const bool is_unpivot = read_token().key == "unpivot";
  ast::Pivot pivot;
  pivot.includes_nulls = !accept_keys({"exclude", "nulls"}) && accept_keys({"include", "nulls"});
  expect_key("(");
  pivot.values =
      is_unpivot ? parse_unpivot_names() : parse_list([&] { return parse_select_item(); });
  expect_key("for");
  do {
    pivot.columns.push_back(parse_pivot_column());
  } while (!is_at_any({")", "group", "default"}));
  if (accept_keys({"group", "by"})) {
    pivot.group_by = parse_expression_list();
  }
  if (accept_keys({"default", "on", "null"})) {
    pivot.default_value = parse_primary();
  }
  expect_key(")");
  TableReference table{.kind = is_unpivot ? TableKind::Unpivot : TableKind::Pivot,
                       .source_span = get_span_from(input->span.begin),
                       .left = input,
                       .pivot = &tree_.pivots.emplace_back(std::move(pivot))};
  parse_table_suffixes(table);
  return add_table(input->span.begin, std::move(table));
}

const TableReference* SqlParser::parse_pivot_statement() {
  const std::uint32_t begin = get_begin();
  const bool is_unpivot = read_token().key == "unpivot";
  const TableReference* input = parse_table();
  const auto parse_items = [&] { return parse_list([&] { return parse_select_item(); }); };
  ast::Pivot pivot;
  if (is_unpivot) {
    expect_key("on");
    ast::PivotColumn column{.values = parse_items()};
    expect_key("into");  // Without it, the new columns have default names that no node represents.
    expect_key("name");
    column.column = parse_primary();
    pivot.columns.push_back(std::move(column));
    if (!accept_key("values")) {
      expect_key("value");
    }
    pivot.values = parse_unpivot_names();
  } else {
    if (accept_key("on")) {
      pivot.columns = parse_list([&] { return parse_pivot_column(); });
    }
    if (accept_key("using")) {
      pivot.values = parse_items();
    }
    if (accept_keys({"group", "by"})) {
      pivot.group_by = parse_expression_list();
    }
  }
  return add_table(begin, {.kind = is_unpivot ? TableKind::Unpivot : TableKind::Pivot,
                           .source_span = get_span_from(begin),
                           .left = input,
                           .pivot = &tree_.pivots.emplace_back(std::move(pivot))});
}

ast::PivotColumn SqlParser::parse_pivot_column() {
  ast::PivotColumn column{.column = parse_expression(Precedence::Other)};
  if (!accept_key("in")) {
    return column;
  }
  if (is_query_start()) {
    column.value_query = parse_parenthesized_query();
  } else if (is_at("(") && is_at("any", 1)) {
    skip_group();
  } else {
    expect_key("(");
    column.values = parse_list([&] { return parse_select_item(); });
    expect_key(")");
  }
  return column;
}

std::vector<ast::SelectItem> SqlParser::parse_unpivot_names() {
  const bool has_parentheses = accept_key("(");
  std::vector<ast::SelectItem> names = parse_list([&] {
    const std::uint32_t begin = get_begin();
    const ast::Expression* column =
        add_expression(begin, {.kind = ast::ExpressionKind::Column, .name = {read_alias()}});
    return ast::SelectItem{.expression = column, .span = column->span};
  });
  if (has_parentheses) {
    expect_key(")");
  }
  return names;
}

}  // namespace drumlin

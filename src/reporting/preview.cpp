#include "reporting/preview.h"

#include <fmt/format.h>

#include <limits>

#include "common/text.h"
#include "common/text_table.h"
#include "sql/parser/parse.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// Whether the last statement of `sql` is a query without a top-level limit.
bool can_append_limit(std::string_view sql, const Syntax& syntax) {
  const std::vector<std::string_view> statements =
      split_statements(sql, syntax.get_lexical_rules());
  const auto parsed = parse_query(std::string(statements.empty() ? "" : statements.back()), syntax);
  if (!parsed) {
    return false;
  }
  const ast::Query& query = *parsed->root;
  return query.kind != ast::QueryKind::Parenthesized && query.limit == nullptr &&
         query.offset == nullptr;
}

/// A decimal is a JSON number if a double holds all of its digits, and otherwise stays text.
Value to_json_cell(const Value& cell) {
  if (!cell.is_object() || !is_number(cell)) {
    return cell;
  }
  const std::string text = cell.to_str();
  return text.size() <= std::numeric_limits<double>::digits10 ? Value(cell.as_float()) : text;
}

std::string format_preview_cell(const Value& cell) {
  return cell.has_value() ? replace_substrings(cell.to_str(), "\n", "↵") : "";
}

}  // namespace

std::string render_preview_query(std::string_view query, std::size_t max_rows,
                                 const Syntax& syntax) {
  return max_rows == all_rows || !can_append_limit(query, syntax)
             ? std::string(query)
             : fmt::format("{}\nlimit {}", strip_terminator(query, syntax.get_lexical_rules()),
                           max_rows);
}

std::string format_preview_table(const QueryResult& result) {
  std::vector<PrintedColumn> columns;
  for (std::size_t index = 0; index < result.columns.size(); ++index) {
    PrintedColumn column{.cells = {result.columns[index].name}, .is_left_aligned = false};
    for (const List& row : result.rows) {
      column.cells.push_back(format_preview_cell(row[index]));
      column.is_left_aligned |= row[index].has_value() && !is_number(row[index]);
    }
    columns.push_back(std::move(column));
  }
  return format_text_table(columns, TableStyle::Markdown);
}

List build_preview_rows(const QueryResult& result) {
  List rows;
  for (const List& cells : result.rows) {
    Dict row;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const Value& cell = cells[column];
      std::string name = result.columns[column].name;
      for (int suffix_number = 2; row.contains(name); ++suffix_number) {
        name = fmt::format("{}_{}", result.columns[column].name, suffix_number);
      }
      row.set_value(std::move(name), to_json_cell(cell));
    }
    rows.emplace_back(std::move(row));
  }
  return rows;
}

}  // namespace drumlin

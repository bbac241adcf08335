#include "context/values/table_output.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/csv_writer.h"
#include "common/files.h"
#include "common/log.h"
#include "common/text.h"
#include "common/text_table.h"
#include "value/json.h"
#include "value/operations.h"

namespace drumlin {
namespace {

constexpr std::string_view ellipsis = "...";

Value emit_print_event(std::string text) {
  if (text.ends_with('\n')) {
    text.pop_back();
  }
  emit_event({.name = "PrintEvent", .message = std::move(text)});
  return Value::make_none();
}

/// Returns `fallback` if `limit` is undefined. A `limit` of none means unlimited.
std::size_t parse_print_limit(const Value& limit, std::size_t fallback) {
  if (limit.is_undefined()) {
    return fallback;
  }
  return limit.is_none() ? all_rows
                         : static_cast<std::size_t>(std::max<std::int64_t>(limit.as_int(), 0));
}

std::string truncate_cell_text(const Value& text, std::size_t width) {
  if (get_length(text) <= width || width < ellipsis.size()) {
    return text.as_string();
  }
  return get_slice(text, {}, width - ellipsis.size(), {}).to_str().append(ellipsis);
}

struct PrintLimits {
  std::size_t rows;
  std::size_t width;
  std::size_t precision;
};

std::size_t count_decimal_places(const Value& number) {
  const std::string text = number.to_str();
  const std::size_t point = text.find('.');
  return point == std::string::npos ? 0 : text.find_last_not_of('0') - point;
}

PrintedColumn format_column(const TableData& table, std::size_t column, const PrintLimits& limits) {
  const std::string_view type = infer_agate_column_type(table, column);
  const std::span rows = std::span(table.rows).first(std::min(limits.rows, table.rows.size()));
  std::size_t decimal_places = 0;
  for (const Value& row : rows) {
    decimal_places = std::max(decimal_places,
                              type == "Number" ? count_decimal_places(row.as_list()[column]) : 0);
  }
  const Value pattern = fmt::format("{{:,.{}f}}{}", std::min(decimal_places, limits.precision),
                                    decimal_places > limits.precision ? "…" : "");
  PrintedColumn printed{.cells = {truncate_cell_text(table.names[column], limits.width)},
                        .is_left_aligned = type == "Text"};
  for (const Value& row : rows) {
    Value cell = row.as_list()[column];
    if (type == "Number" && cell.has_value()) {
      cell = call_method(pattern, "format", {.positional = {cell.as_float()}});
    }
    printed.cells.push_back(
        cell.is_none()
            ? ""
            : truncate_cell_text(replace_substrings(cell.to_str(), "\n", "↵"), limits.width));
  }
  if (rows.size() < table.rows.size()) {
    printed.cells.emplace_back(ellipsis);
  }
  return printed;
}

void append_table_cell(std::string& out, const Value& cell) {
  if (cell.get_type_name().ends_with("datetime")) {
    append_csv_field(out, call_method(cell, "isoformat", {}).to_str());
  } else if (!cell.is_none()) {
    append_csv_field(out, cell.to_str());
  }
}

std::string format_table_as_csv(const TableData& table) {
  std::string text;
  append_csv_record(text, table.names, append_csv_field);
  for (const Value& row : table.rows) {
    append_csv_record(text, row.as_list(), append_table_cell);
  }
  return text;
}

std::string format_table_as_json(const TableData& table, const Value& indent) {
  List records;
  for (const Value& row : table.rows) {
    Dict record;
    for (std::size_t index = 0; index < table.names.size(); ++index) {
      const Value& cell = row.as_list()[index];
      record.set_value(table.names[index],
                       cell.get_type_name().ends_with("Decimal") ? cell.as_float() : cell);
    }
    records.emplace_back(std::move(record));
  }
  JsonStyle style;
  if (indent.has_value()) {
    style.indent = static_cast<int>(indent.as_int());
  }
  return to_json(records, style);
}

}  // namespace

Value print_table(const TableData& table, const Arguments& arguments) {
  const auto [max_rows, max_columns, output, max_width, locale, max_precision] =
      arguments.bind_parameters(
          "print_table",
          {"max_rows", "max_columns", "output", "max_column_width", "locale", "max_precision"}, 0);
  const PrintLimits limits{.rows = parse_print_limit(max_rows, 20),
                           .width = parse_print_limit(max_width, 20),
                           .precision = parse_print_limit(max_precision, 3)};
  const std::size_t column_count = std::min(parse_print_limit(max_columns, 6), table.names.size());
  std::vector<PrintedColumn> columns;
  columns.reserve(column_count + 1);
  for (std::size_t index = 0; index < column_count; ++index) {
    columns.push_back(format_column(table, index, limits));
  }
  if (column_count > 0 && column_count < table.names.size()) {
    columns.push_back({.cells = std::vector(columns.front().cells.size(), std::string(ellipsis))});
  }
  return emit_print_event(format_text_table(columns, TableStyle::Markdown));
}

Value print_structure(const TableData& table, const Arguments& /*arguments*/) {
  std::vector<PrintedColumn> columns = {{.cells = {"column"}}, {.cells = {"data_type"}}};
  for (std::size_t index = 0; index < table.names.size(); ++index) {
    columns[0].cells.push_back(table.names[index]);
    columns[1].cells.emplace_back(infer_agate_column_type(table, index));
  }
  return emit_print_event(format_text_table(columns, TableStyle::Markdown));
}

Value print_csv(const TableData& table, const Arguments& /*arguments*/) {
  return emit_print_event(format_table_as_csv(table));
}

Value print_json(const TableData& table, const Arguments& arguments) {
  return emit_print_event(
      format_table_as_json(table, arguments.bind_parameters("print_json", {"indent"}, 0)[0]));
}

Value write_csv(const TableData& table, const Arguments& arguments) {
  write_file(arguments.bind_parameters("to_csv", {"path"})[0].as_string(),
             format_table_as_csv(table));
  return Value::make_none();
}

Value write_json(const TableData& table, const Arguments& arguments) {
  const auto [path, indent] = arguments.bind_parameters("to_json", {"path", "indent"}, 1);
  write_file(path.as_string(), format_table_as_json(table, indent));
  return Value::make_none();
}

}  // namespace drumlin

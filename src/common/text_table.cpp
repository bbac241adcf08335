#include "common/text_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "common/utf8.h"

namespace drumlin {
namespace {

/// Returns the cells of `column`, padded to one width, with the rule if `style` has one.
std::vector<std::string> pad_column(const PrintedColumn& column, TableStyle style) {
  // Markdown counts code points, as agate does. Plain pads to terminal columns, which a cell's size
  // in bytes is never below.
  const bool is_markdown = style == TableStyle::Markdown;
  std::size_t width = 0;
  for (const std::string& cell : column.cells) {
    width = std::max(width, is_markdown ? count_code_points(cell) : cell.size());
  }
  std::vector<std::string> cells;
  for (const std::string& cell : column.cells) {
    const std::string padding(is_markdown ? width - count_code_points(cell)
                                          : fmt::formatted_size("{:{}}", cell, width) - cell.size(),
                              ' ');
    cells.push_back(column.is_left_aligned ? cell + padding : padding + cell);
  }
  if (is_markdown) {
    cells.emplace(cells.begin() + 1, width, '-');
  }
  return cells;
}

}  // namespace

std::string format_text_table(std::span<const PrintedColumn> columns, TableStyle style) {
  const bool is_markdown = style == TableStyle::Markdown;
  const std::size_t cell_count = columns.empty() ? 1 : columns.front().cells.size();
  std::vector<std::string> lines(cell_count + (is_markdown ? 1 : 0), is_markdown ? "|" : "");
  for (const PrintedColumn& column : columns) {
    const bool is_open_ended = !is_markdown && &column == &columns.back();
    const std::vector<std::string> cells = is_open_ended ? column.cells : pad_column(column, style);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      lines[index] += is_markdown ? fmt::format(" {} |", cells[index])
                                  : cells[index] + (is_open_ended ? "" : " | ");
    }
  }
  return join_strings(lines, "\n");
}

}  // namespace drumlin

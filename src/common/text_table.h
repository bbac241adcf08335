#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace drumlin {

struct PrintedColumn {
  std::vector<std::string> cells;  ///< The first cell is the heading.
  bool is_left_aligned = true;
};

enum class TableStyle : std::uint8_t {
  Markdown,  ///< Has outer borders and a rule under the headings, like agate's `print_table`.
  Plain,     ///< Has only inner borders, and does not pad the last column.
};

/// Formats `columns`, which must have equally many cells, as lines without a final line feed.
std::string format_text_table(std::span<const PrintedColumn> columns, TableStyle style);

}  // namespace drumlin

#include "testing/row_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "common/text.h"
#include "common/text_table.h"

namespace drumlin {
namespace {

using Line = std::vector<std::string>;

constexpr long long max_displayed_line_count = 100;

/// Text is quoted, to distinguish it from null and to make its spaces visible.
std::string format_cell(const Value& cell) {
  if (!cell.has_value()) {
    return "null";
  }
  if (cell.is_float() && cell.as_float() == 0) {
    return "0.0";
  }
  return cell.is_string() ? cell.to_repr() : cell.to_str();
}

Line format_row(const List& row) {
  Line line;
  std::ranges::transform(row, std::back_inserter(line), format_cell);
  return line;
}

void append_line(std::vector<PrintedColumn>& columns, std::string marker,
                 std::span<const std::string> cells) {
  columns.front().cells.push_back(std::move(marker));
  for (std::size_t index = 0; index < cells.size(); ++index) {
    columns[index + 1].cells.push_back(cells[index]);
  }
}

}  // namespace

std::optional<std::string> diff_rows(std::span<const std::string> column_names,
                                     std::span<const List> expected, std::span<const List> actual) {
  // Sorted, so that an expected row is adjacent to the actual row with the same leading cells.
  std::map<Line, long long> count_differences;
  for (const List& row : actual) {
    ++count_differences[format_row(row)];
  }
  for (const List& row : expected) {
    --count_differences[format_row(row)];
  }
  std::vector<PrintedColumn> columns(column_names.size() + 1);
  append_line(columns, "", column_names);
  long long displayed_count = 0;
  long long missing = 0;
  long long unexpected = 0;
  for (const auto& [cells, count] : count_differences) {
    (count < 0 ? missing : unexpected) += std::abs(count);
    for (long long i = 0; i < std::abs(count) && displayed_count < max_displayed_line_count; ++i) {
      append_line(columns, count < 0 ? "- expected" : "+ actual", cells);
      ++displayed_count;
    }
  }
  if (missing + unexpected == 0) {
    return std::nullopt;
  }
  const long long omitted_count = missing + unexpected - displayed_count;
  return fmt::format(
      "actual differs from expected: {} missing, {} not expected, {} matching\n\n{}\n{}",
      format_count(missing, "row"), unexpected, std::ssize(expected) - missing,
      format_text_table(columns, TableStyle::Plain),
      omitted_count > 0 ? fmt::format("and {} more\n", omitted_count) : "");
}

}  // namespace drumlin

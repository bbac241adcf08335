#include "parser/csv_fixture.h"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "common/csv_parser.h"
#include "common/error.h"

namespace drumlin {

List parse_csv_fixture(std::string_view text) {
  std::vector<std::string> header;
  List rows;
  const auto add_record = [&](const CsvRecord& record) {
    const std::span<const std::string_view> cells = record.cells;
    if (record.text.find_first_not_of("\r\n") == std::string_view::npos) {
      return true;
    }
    if (header.empty()) {
      header.assign(cells.begin(), cells.end());
      return true;
    }
    if (cells.size() > header.size()) {
      throw Error(fmt::format("row {} of the CSV fixture has {} cells, but its header has {}",
                              rows.size() + 1, cells.size(), header.size()));
    }
    Dict row;
    for (std::size_t i = 0; i < header.size(); ++i) {
      row.set_value(header[i],
                    i >= cells.size() || cells[i].empty() ? Value::make_none() : Value(cells[i]));
    }
    rows.emplace_back(std::move(row));
    return true;
  };
  if (parse_csv(text, true, {}, add_record) == CsvStop::InvalidQuote) {
    throw Error("a quoted cell of the CSV fixture is never closed");
  }
  return rows;
}

}  // namespace drumlin

#pragma once

#include <string>
#include <string_view>

namespace drumlin {

/// Appends `text` to `out` in double quotes, doubling each quote that it contains.
void append_quoted_csv_field(std::string& out, std::string_view text);
/// Appends `text` to `out`, quoted only if it contains a comma, a quote or a line break.
void append_csv_field(std::string& out, std::string_view text);

/// Appends one record and its line feed to `out`. `append_field(out, cell)` writes each of `cells`,
/// and so decides how nulls and text are distinguished.
void append_csv_record(std::string& out, const auto& cells, const auto& append_field) {
  std::string_view separator;
  for (const auto& cell : cells) {
    out += separator;
    append_field(out, cell);
    separator = ",";
  }
  out += '\n';
}

/// Returns whether a spreadsheet may evaluate a cell that contains `text`. A leading apostrophe
/// prevents that.
bool is_spreadsheet_formula(std::string_view text);

}  // namespace drumlin

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/csv_parser.h"
#include "ingest/data_file.h"
#include "ingest/read_settings.h"

namespace drumlin {

/// Where the table of a CSV file starts, and how its cells are separated.
struct CsvLayout {
  CsvDialect dialect;
  std::vector<std::string> header;  ///< As written. Empty if the file has only blank lines.
  int header_line = 1;
  int first_data_line = 2;
  std::size_t data_offset = 0;  ///< In the sample: the first byte after the header.
  std::size_t row_width = 0;    ///< Differs from the header's if only one has trailing delimiters.
  int title_line_count = 0;     ///< The non-blank lines above the header that no setting skips.
};

/// Determines the layout from `sample`, the start of the file's text, which is the whole text if
/// `is_complete`. Throws if there are two readings. Rows that do not fit the layout are left for
/// the caller to report.
CsvLayout detect_csv_layout(const DataFile& file, std::string_view sample, bool is_complete,
                            const ReadSettings& settings, bool has_backslash_escapes);

/// The length of the first line of `text`, with its terminator.
std::size_t get_line_length(std::string_view text);

/// True if `cell` has only spaces, tabs and the character with which DOS programs end a file.
inline bool is_blank(std::string_view cell) {
  return cell.empty() ||
         (cell.front() <= ' ' && cell.find_first_not_of(" \t\x1a") == std::string_view::npos);
}

}  // namespace drumlin

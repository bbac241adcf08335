#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/note.h"
#include "ingest/data_file.h"
#include "ingest/read_settings.h"

namespace drumlin {

/// A cell's text. A view whose `data()` is null stands for a null.
using Cell = std::string_view;

inline bool is_null(Cell cell) { return cell.data() == nullptr; }

/// What a file's format says of a column's cells.
enum class CellForm : std::uint8_t {
  Bare,    ///< Nothing: the text determines the type.
  String,  ///< Some are strings, so the column can be inferred as dates but not as numbers.
  Json,    ///< Each is a JSON value.
};

struct TextColumn {
  std::string name;
  CellForm form = CellForm::Bare;
  /// Some cells are JSON numbers, whose decimal separator is a point whatever the settings say.
  bool has_json_numbers = false;
  int nested_scale = 0;  ///< The most decimal places of any number inside an object or an array.
  /// One such number that a double would change, by the path of keys to it (`.fee.parts`).
  std::map<std::string, std::string> nested_inexact_numbers;
  /// Set before a scan to have such numbers written as strings, which DuckDB casts exactly.
  bool quotes_nested_numbers = false;
};

/// How DuckDB's CSV reader can read the rows from the file itself, below a header of one line.
struct DirectCsv {
  std::string delimiter;
  std::string_view line_terminator;
  std::size_t max_record_size = 0;
};

/// The rows of a CSV or JSON file as text. Errors name the file and the line.
class TextRows {
 public:
  /// Receives a cell for each of the first `columns`; any later ones are null.
  using RowVisitor = std::function<void(std::span<const Cell>)>;

  virtual ~TextRows() = default;

  /// Reads the file from its start. The first call completes the members below.
  virtual void scan_rows(const RowVisitor& visit_row) = 0;

  std::vector<TextColumn> columns;  ///< A CSV column's name may be empty or repeated.
  std::optional<DirectCsv> direct_csv;
  bool is_comma_delimited = false;
  bool is_json = false;
  Notes notes;
};

std::unique_ptr<TextRows> open_csv_rows(const DataFile& file, const ReadSettings& settings,
                                        bool has_backslash_escapes);

/// For JSON Lines, an array of objects, or any sequence of those.
std::unique_ptr<TextRows> open_json_rows(const DataFile& file, const ReadSettings& settings);

}  // namespace drumlin

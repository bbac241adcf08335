#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ingest/column_reading.h"

namespace drumlin {

/// A CSV file from which DuckDB reads converted cells as text, in columns named v0, v1...
class CsvSource {
 public:
  /// The source is the file itself if DuckDB can read it as it is. Otherwise it is a normalized
  /// copy.
  static CsvSource open_copy(SurveyedFile& surveyed, std::span<const ColumnReading> readings);

  /// Adds the rows of `surveyed` to an anonymous temporary file, with `constant_cells` as further
  /// columns. Every call must give the same number of columns.
  void append_rows(SurveyedFile& surveyed, std::span<const ColumnReading> readings,
                   std::span<const std::string> constant_cells = {});

  /// A call of `read_csv`, which is valid while this object exists.
  std::string render_call(const Syntax& syntax) const;

 private:
  void flush_buffer(std::string& pending);

  std::shared_ptr<std::FILE> copy_;  ///< Null if the source is the original file.
  std::filesystem::path path_;
  DirectCsv format_{.delimiter = ",", .line_terminator = "\n"};
  std::vector<std::string> column_names_;
  bool has_quoted_line_breaks_ = false;
};

/// The name under which a CsvSource has its column at `position`.
std::string get_source_column_name(std::size_t position);

}  // namespace drumlin

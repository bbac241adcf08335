#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ingest/column_survey.h"
#include "ingest/text_rows.h"

namespace drumlin {

enum class TextFormat : std::uint8_t { Csv, Json };

/// A text file that has been read once and found to be a table.
struct SurveyedFile {
  DataFile file;
  ReadSettings settings;
  /// Its columns have distinct names, except that one with no name and no value stays unnamed.
  std::unique_ptr<TextRows> rows;
  std::vector<ColumnSurvey> surveys;  ///< One for each of `rows->columns`.
  std::int64_t row_count = 0;
  /// Equal for files that have the same rows, in any order of rows or columns and in any layout.
  /// Empty for a seed. It is stored, so it must not change between releases.
  std::string row_digest;
};

/// Reads all of `file`. Throws if it is malformed or ambiguous.
SurveyedFile survey_file(const DataFile& file, TextFormat format, const ReadSettings& settings);

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "adapter/session.h"
#include "ingest/data_file.h"

namespace drumlin {

struct ParquetSummary {
  std::string schema;  ///< Equal for files that have the same columns, order and types.
  std::int64_t row_count = 0;
  /// Equal for files that have the same rows. DuckDB's hash may differ between its versions, which
  /// can only cause a duplicate to go undetected.
  std::string row_digest;
};

/// Returns one summary for each of `files`, using a few statements in total. Throws if any file
/// cannot be read.
std::vector<ParquetSummary> summarize_parquet_files(Session& reader,
                                                    std::span<const DataFile> files);

/// Renders a `read_parquet` call for `files`, which must have the same schema. Unless `path_column`
/// is empty, an additional column of that name has each row's `DataFile::path`.
std::string render_parquet_call(const Syntax& syntax, std::span<const DataFile> files,
                                std::string_view path_column = "");

}  // namespace drumlin

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands/load/loaded_file_store.h"
#include "commands/load/parquet_files.h"
#include "commands/load/settings.h"
#include "ingest/csv_source.h"

namespace drumlin {

/// A file with its SHA-256, and the stamp that it had when it was hashed.
struct HashedFile {
  DataFile file;
  FileStamp stamp;
  std::string sha256;
};

/// A file to load, with the results of a first pass over its content.
struct InspectedFile {
  HashedFile hashed;
  std::optional<SurveyedFile> surveyed_text;  ///< Set for a local CSV or JSON file.
  std::optional<ParquetSummary> parquet;      ///< Set for a local Parquet file.
  std::string row_digest;                     ///< Empty if it is unknown.
  bool is_empty = false;                      ///< It has no rows and names no columns.
  std::vector<ColumnReading>
      readings;  ///< How each column of `surveyed_text` is read. Set by `choose_text_readings`.
  Notes notes;
  Instant loaded_at;

  /// Returns nullopt for a file in a stage.
  std::optional<std::int64_t> get_row_count() const;
  LoadedFile make_record(std::int64_t row_count) const;
};

/// The rows of one or more files, as a query in the warehouse.
struct FileRows {
  std::string query;  ///< Selects `columns`, then `_loaded_at` and `_loaded_file`.
  Columns columns;
  /// The columns that are not stored and have no values, so that their type is a placeholder.
  std::vector<std::string> untyped_columns;
  CsvSource source;  ///< Must outlive the query.
};

/// The two columns that `load` adds to each row.
Columns get_origin_columns(const Syntax& syntax);

/// Reads the files of one source table. No transaction may be open.
class FileReader {
 public:
  FileReader(Session& session, Relation table, const LoadSettings& settings)
      : session_(session), table_(std::move(table)), settings_(settings) {}

  /// Summarizes Parquet `files` together, which makes `inspect_file` cheap for each of them.
  void prefetch_summaries(std::span<const DataFile> files);

  /// Throws if the file is malformed or ambiguous.
  InspectedFile inspect_file(const HashedFile& hashed);

  /// Sets `file.readings` for a table with the `stored` columns, so that `007` is preserved in a
  /// text column. Returns true if DuckDB does not need to validate any value.
  bool choose_text_readings(InspectedFile& file, const Columns& stored);

  /// Returns a query for the rows of `file`, valid until the next call. If a `stored` column cannot
  /// hold a value, the result has the type to which that column would have to widen.
  FileRows read_rows(InspectedFile& file, const Columns& stored);

  /// Returns one query for the rows of `files`: Parquet files with the same schema, or text files
  /// with the same `readings`, none of which needs validation.
  FileRows read_rows(std::span<InspectedFile> files, const Columns& stored);

  /// The declared `data_type` of the column `name`, unless the table stores it with another type.
  std::optional<DataType> find_declared_type(const std::string& name, const Columns& stored);

 private:
  std::string get_stored_name(const std::string& name) const;
  FileRows read_stage_rows(const DataFile& file, const Columns& stored);
  FileRows read_parquet_rows(const DataFile& file);
  FileRows combine_text_rows(std::span<InspectedFile> files);
  FileRows combine_parquet_rows(std::span<const InspectedFile> files);
  void send_to_warehouse(FileRows& rows, const Columns& stored);

  Session& session_;
  Relation table_;
  const LoadSettings& settings_;
  StringMap<ParquetSummary> prefetched_summaries_;  ///< Keyed by file stamp and name.
  std::optional<Columns> declared_columns_;         ///< Resolved on first use.
};

}  // namespace drumlin

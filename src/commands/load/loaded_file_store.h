#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "adapter/session.h"
#include "common/text.h"
#include "common/time.h"
#include "state/records.h"

namespace drumlin {

inline constexpr const char* loaded_at_column = "_loaded_at";
inline constexpr const char* loaded_file_column = "_loaded_file";

/// The record of a loaded file.
struct LoadedFile {
  std::string name;
  std::string sha256;
  std::string stamp;  ///< The `FileStamp::text` for which `sha256` is known to be valid, or empty.
  std::int64_t row_count = 0;
  std::string row_digest;    ///< See `SurveyedFile::row_digest`. Empty if it is unknown.
  bool is_unloaded = false;  ///< `load --unload` has deleted its rows.
  Instant loaded_at;
  /// Whether loading this file created the table. If so, earlier records describe a dropped table.
  bool created_table = false;
  /// The columns that this file added with only null values, so that their types are placeholders.
  std::vector<std::string> untyped_columns;
};

/// Tracks which files a source table contains, using drumlin's records and the table's rows.
class LoadedFileStore {
 public:
  /// `is_initialized` is whether `table` exists and has the columns `_loaded_at` and
  /// `_loaded_file`.
  LoadedFileStore(Session& session, Relation table, bool is_initialized);

  /// Returns the latest record of the file `name`, or null.
  const LoadedFile* find_record(const std::string& name) const;
  /// Returns another loaded file with the same SHA-256 or row digest as `file`, or null.
  const LoadedFile* find_duplicate_file(const LoadedFile& file) const;
  /// Whether the table had rows of the file `name` when the command started, with or without a
  /// record.
  bool had_file_rows(const std::string& name);
  bool is_untyped(const std::string& column) const;

  /// Returns the current time or, if the clock has moved backwards, one microsecond after the
  /// latest time of any row or record.
  Instant allocate_load_time();

  /// Stores a record for each of `files`. Call it in the transaction that writes their rows.
  void write_records(std::span<const LoadedFile> files);
  /// Adds a committed record to the in-memory state.
  void cache_record(const LoadedFile& file);

 private:
  Session& session_;
  Relation table_;
  bool was_initialized_;
  StringMap<LoadedFile> files_;
  /// By SHA-256 and by row digest. An entry is outdated once its file has a later record.
  std::unordered_multimap<std::string, std::string> names_by_content_;
  std::unordered_set<std::string> untyped_columns_;
  std::optional<std::unordered_set<std::string>> stored_files_;
  RecordSequence sequence_;
  bool has_read_row_times_ = false;
};

}  // namespace drumlin

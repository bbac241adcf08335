#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "commands/load/file_reader.h"
#include "materialization/schema_evolution.h"

namespace drumlin {

struct RunScope;

/// What one transaction of `load` did.
struct LoadResult {
  std::int64_t inserted_count = 0;
  std::int64_t deleted_count = 0;
  Notes notes;
};

/// The table into which a source's files are loaded. Each write commits rows and records together.
class SourceTable {
 public:
  /// Throws if `relation` is not a table, or has rows but no origin columns. `settings` must
  /// outlive this object.
  SourceTable(const RunScope& scope, Session& session, const Relation& relation,
              const LoadSettings& settings);
  SourceTable(const SourceTable&) = delete;
  SourceTable& operator=(const SourceTable&) = delete;
  ~SourceTable();

  LoadedFileStore& get_file_store() { return file_store_; }
  FileReader& get_reader() { return reader_; }

  /// The stored columns, without those whose type is still a placeholder.
  const Columns& get_typed_columns();

  /// Inserts the rows of `file`, which must not be empty. If `should_replace`, first deletes its
  /// stored rows.
  LoadResult load_file(InspectedFile& file, bool should_replace);

  /// Inserts the rows of new `files`, which `FileReader::read_rows` can read together.
  LoadResult load_files(std::span<InspectedFile> files);

  /// Deletes the rows of the file `name`, and returns their number.
  std::int64_t unload_file(const std::string& name);

  /// Returns the number of stored rows of `file` if they equal its current content, else nullopt.
  std::optional<std::int64_t> match_stored_rows(InspectedFile& file);

 private:
  bool has_origin_columns() const;
  std::string render_file_condition(const std::string& file_name) const;
  void create_batch_view(FileRows& rows);
  void prepare_columns(const FileRows& rows);
  EvolvedSchema evolve_schema_for_batch();
  LoadResult commit_rows(FileRows rows, std::span<InspectedFile> files, bool should_replace);

  const RunScope& scope_;
  Session& session_;
  Relation table_;
  Relation batch_;  ///< A temporary view of the rows that are being loaded.
  const LoadSettings& settings_;
  Columns columns_;  ///< Empty while the table does not exist.
  std::optional<Columns> typed_columns_;
  LoadedFileStore file_store_;
  FileReader reader_;
};

}  // namespace drumlin

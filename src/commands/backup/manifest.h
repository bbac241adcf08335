#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/time.h"
#include "ingest/data_file.h"
#include "planner/snapshot.h"

// A backup's manifest.json, whose format docs/stored-formats.md describes.
namespace drumlin {

struct SavedColumn {
  std::string name;
  std::string type;           ///< The type in the origin warehouse.
  std::string portable_type;  ///< See Exchange.
  std::string collation;      ///< The SQL after `collate` in that warehouse; empty for the default.
};

/// One of drumlin's internal records about a saved table.
struct SavedRecord {
  std::string kind;
  std::string subject;
  std::string detail;
};

/// The meta column configuration of a saved snapshot.
struct SavedHistory {
  MetaColumns meta;                        ///< Names only.
  std::optional<std::string> current_end;  ///< The value of `dbt_valid_to_current`.
};

/// The relation that a table was saved from. Format version 1 has only the first two fields.
struct Origin {
  std::string warehouse;  ///< The `type` in profiles.yml.
  std::string relation;   ///< `schema.table`
  std::string target;
  std::string server;  ///< An account, `host:port` or the path of a database file.
  std::string database;

  bool is_complete() const { return !target.empty(); }
  bool operator==(const Origin&) const = default;
};

/// The rows that `backup --where` and `--limit` select.
struct SampleFilter {
  std::optional<std::string> condition;
  std::optional<std::int64_t> row_limit;
};

/// One generation of a relation.
struct SavedTable {
  std::string unique_id;
  Origin origin;
  Instant saved_at;
  std::string file;
  std::string sha256;
  std::int64_t byte_count = 0;
  std::int64_t row_count = 0;
  std::vector<SavedColumn> columns;
  std::optional<SavedHistory> history;
  std::vector<SavedRecord> records;
  std::optional<SampleFilter> sample;  ///< Set if the file may have only some of the rows.
  /// For a change feed with tombstones: one entry, which describes their file.
  std::vector<SavedTable> tombstones;
};

/// A directory of Parquet files, and the tables that its manifest lists.
struct Backup {
  std::filesystem::path directory;
  std::vector<SavedTable> tables;  ///< In the order in which they were saved.

  DataFile get_data_file(const SavedTable& table) const;
};

std::filesystem::path get_backup_manifest_path(const std::filesystem::path& directory);

/// Whether `directory` has a backup's manifest, even a damaged one or one of a later format.
bool is_backup_directory(const std::filesystem::path& directory);

/// Throws if the manifest in `directory` is missing, corrupt or has a later format version.
Backup read_backup(const std::filesystem::path& directory);
std::string serialize_backup_manifest(const Backup& backup);

/// Throws if the size or SHA-256 of the file of `table` differs from the manifest.
void verify_backup_file(const Backup& backup, const SavedTable& table);

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingest/declared_types.h"
#include "ingest/read_settings.h"
#include "planner/schema_change.h"
#include "project/node.h"

namespace drumlin {

enum class FileFormat : std::uint8_t { Csv, Parquet, JsonLines };

/// What to do with a new file that has the same rows as a loaded one.
enum class DuplicateFiles : std::uint8_t { Reject, Skip, Load };

/// A source table's `meta.load`.
struct LoadSettings {
  std::vector<std::string> patterns;
  bool replaces_changed_files = false;
  OnSchemaChange on_schema_change = OnSchemaChange::AppendNewColumns;
  bool allows_missing_columns = false;
  DuplicateFiles duplicate_files = DuplicateFiles::Reject;
  std::optional<FileFormat> format;
  ReadSettings read_settings;
  std::vector<DeclaredColumn>
      declared_columns;  ///< The source's columns that have a `data_type`, as it is written.

  /// Returns `format` if it is set, else the format that the extension of `file_name` implies.
  std::optional<FileFormat> find_format(const std::string& file_name) const;
  /// Like `find_format`, but throws if the format is unknown.
  FileFormat get_file_format(const std::string& file_name) const;
};

/// Returns the unparsed `meta.load` of `source`, or undefined if it has none.
const Value& get_load_block(const Node& source);

/// Parses the `meta.load` of `source`. Throws an Error that names any unknown key or value.
LoadSettings read_load_settings(const Node& source);

}  // namespace drumlin

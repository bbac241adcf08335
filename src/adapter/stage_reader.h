#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/column.h"
#include "sql/relation.h"

namespace drumlin {

class Connection;

/// A file in one of the warehouse's stages.
struct StageFile {
  std::string name;  ///< `@stage/path`
  std::int64_t size = 0;
  std::string digest;
};

/// How to read a StageFile.
struct StageReadRequest {
  std::string name;
  std::string_view format;  ///< `csv`, `json` or `parquet`.
  std::optional<std::string> delimiter;
  Relation target;         ///< The table that the rows are loaded into.
  Columns stored_columns;  ///< The columns of `target`, if it exists.
};

struct StageRows {
  std::string query;
  Columns columns;
};

/// Reads files that the warehouse stores.
class StageReader {
 public:
  virtual ~StageReader() = default;

  /// Returns the files whose names start with `location` (`@stage/path`), sorted by name. An
  /// unqualified stage is searched for in the schema of `target` first.
  virtual std::vector<StageFile> list_stage_files(std::string_view location,
                                                  const Relation& target) = 0;
  /// Returns a query for the file's rows, valid until the next call. No transaction may be open.
  virtual StageRows read_stage_file(const StageReadRequest& request) = 0;
};

/// Throws an Error that names `location` if `connection` has no StageReader.
StageReader& require_stage_reader(Connection& connection, std::string_view location);

}  // namespace drumlin

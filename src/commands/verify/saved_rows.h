#pragma once

#include <filesystem>

#include "adapter/session.h"
#include "project/node.h"
#include "project/project.h"

// The CSV files that keep the rows which a repair changes or removes.
namespace drumlin {

/// Rows in a staged table, which are read in pages.
struct RowsToSave {
  StagedTable table;
  Columns columns;
  std::string row_number;  ///< The column that numbers the staged rows from 1.
  std::string condition;   ///< Selects the rows to save.
};

/// Writes `rows` to a new file under `target/verify`, syncs it to disk and returns its path.
std::filesystem::path save_rows(const Project& project, Session& session, const Node& node,
                                const RowsToSave& rows);

/// Whether `path` is named like a file that `save_rows` writes, in this or an earlier release.
bool is_saved_rows_file(const std::filesystem::path& path);

}  // namespace drumlin

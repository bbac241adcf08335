#pragma once

#include "adapter/session.h"
#include "commands/backup/manifest.h"
#include "common/note.h"
#include "project/project.h"

namespace drumlin {

/// A saved table's rows in a temporary table of the warehouse.
struct SavedRows {
  Relation relation;
  Columns columns;  ///< One for each saved column, in order.
};

/// Returns the names of the columns of `table` in the target warehouse. A name that needed no
/// quotes in the origin warehouse needs none in the target.
std::vector<std::string> get_target_column_names(const Project& project, Session& session,
                                                 const SavedTable& table);

/// Stages the rows of `table` with the column `names`. Columns keep their original types or, in
/// another warehouse type, get lossless equivalents; throws if a column has none. No transaction
/// may be open.
SavedRows stage_saved_rows(const Project& project, Session& session, const Relation& destination,
                           Notes& notes, const Backup& backup, const SavedTable& table,
                           const std::vector<std::string>& names);

}  // namespace drumlin

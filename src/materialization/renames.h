#pragma once

#include <optional>
#include <vector>

#include "compiler/node_run.h"

// Applies `meta.renamed_from` to the table of an incremental model or a snapshot, and to its
// columns.
namespace drumlin {

struct ColumnRename {
  Column from;
  Column to;
  bool replaces_column = false;  ///< The table already has `to`, with only nulls.
};

/// Returns the table that must get the node's name, if any. `stored` is the relation that has that
/// name now. Throws if both have rows, or if the old table is not available to the node.
std::optional<Relation> find_renamed_table(NodeRun& run, const std::optional<Relation>& stored);

/// Returns the columns of `table` that must be renamed. Throws if both names of one have values.
std::vector<ColumnRename> find_column_renames(NodeRun& run, const Relation& table);

/// Gives `old_table`, its records and its tombstones the node's name, replacing `stored`. Returns
/// true if the warehouse required an index to be dropped.
bool rename_table(NodeRun& run, const Relation& old_table, const std::optional<Relation>& stored);

/// Applies `renames` to the node's table and to its tombstones. Returns as `rename_table` does.
bool rename_columns(NodeRun& run, const std::vector<ColumnRename>& renames);

/// Selects the rows of `table` with the columns that it would have after `renames`.
std::string render_renamed_rows_query(Session& session, const Relation& table,
                                      const std::vector<ColumnRename>& renames);

}  // namespace drumlin

#pragma once

#include "adapter/dialect.h"
#include "project/node.h"
#include "sql/binder/table_schema.h"

// Derives the columns of a node's relation from those of its query.
namespace drumlin {

/// Returns the columns that the properties of `node` declare. They may be incomplete or outdated,
/// so the schema is open, and their types are unknown.
TableSchema get_declared_schema(const Node& node, const Dialect& dialect);

/// Appends the columns of `other` that `schema` lacks. A column to which they give different types
/// gets the unknown type, because it depends on the build.
void merge_schema(TableSchema& schema, const TableSchema& other);

/// Makes `schema` open, and its types unknown.
void mark_schema_uncertain(TableSchema& schema);

/// Returns the meta columns that `snapshot` adds to `columns`, those of its query.
Columns predict_snapshot_columns(const Node& snapshot, const Dialect& dialect,
                                 const Columns& columns);

/// Whether the next build of `node` keeps the stored columns that its query no longer returns.
bool keeps_stored_columns(const Node& node, bool has_full_refresh_flag);

}  // namespace drumlin

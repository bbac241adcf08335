#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapter/session.h"
#include "common/note.h"
#include "planner/schema_change.h"
#include "sql/data_type.h"

namespace drumlin {

/// Returns, as text, one value of `column` in `relation` that a cast to `type` would change.
std::optional<std::string> find_lossy_value(Session& session, const Relation& relation,
                                            const Column& column, const DataType& type);

/// The result of evolving a stored table's schema to accept a batch.
struct EvolvedSchema {
  Columns stored;  ///< The table's columns after the changes.
  Columns shared;  ///< The stored columns that the batch also has.
  Columns added;   ///< The stored columns that were just added.
  /// A parenthesized query or a relation for the batch, with its `shared` columns cast to the
  /// stored types.
  std::string rows;
  Notes notes;  ///< Describe the added, dropped and widened columns.
};

/// Adds, drops and widens columns of `table` so that it can store every value of `batch` exactly.
/// Otherwise throws an error that names the column. Call it before changing any row.
EvolvedSchema evolve_schema(Session& session, const Relation& table, const Relation& batch,
                            OnSchemaChange policy);

/// An overload for known columns. Batch columns that are not in `batch_columns` are ignored. The
/// batch may lack the stored `optional_columns` under any policy.
EvolvedSchema evolve_schema(Session& session, const Relation& table, const Columns& stored,
                            const Relation& batch, const Columns& batch_columns,
                            OnSchemaChange policy, const Columns& optional_columns = {});

/// Returns what `evolve_schema` would return, without changing `table`.
EvolvedSchema preview_schema_evolution(Session& session, const Relation& table,
                                       const Columns& stored, const Relation& batch,
                                       const Columns& batch_columns, OnSchemaChange policy,
                                       const Columns& optional_columns = {});

}  // namespace drumlin

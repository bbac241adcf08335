#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "materialization/schema_evolution.h"
#include "sql/row_counts.h"

namespace drumlin {

/// A stored table and a staged batch that it must accept. See `evolve_schema`.
struct SchemaEvolution {
  Relation table;
  Columns stored_columns;
  Relation batch;
  Columns batch_columns;
  OnSchemaChange policy = OnSchemaChange::Ignore;
  Columns optional_columns;
};

/// The operations that change a stored table. The code that stages and validates a batch is shared
/// by `run` and `plan`, which pass different implementations.
class TableWriter {
 public:
  TableWriter() = default;
  TableWriter(const TableWriter&) = delete;
  TableWriter(TableWriter&&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  TableWriter& operator=(TableWriter&&) = delete;
  virtual ~TableWriter() = default;

  /// False if the other operations only predict their results.
  virtual bool changes_tables() const = 0;

  virtual EvolvedSchema evolve_table(Session& session, const SchemaEvolution& evolution) const = 0;

  /// Returns a relation with the rows of the table and the columns of `evolved`, the result of
  /// `evolve_table`.
  virtual Relation get_evolved_table(Session& session, const SchemaEvolution& evolution,
                                     const EvolvedSchema& evolved) const = 0;

  /// `steps` insert, merge or delete rows of one table. Deletions must come first.
  virtual RowCounts write_rows(Session& session, std::span<const Step> steps) const = 0;
};

/// Changes the table.
const TableWriter& get_executing_writer();

/// Returns what the executing writer would return, and changes no stored relation.
const TableWriter& get_counting_writer();

}  // namespace drumlin

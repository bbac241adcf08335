#pragma once

#include <vector>

#include "project/model_config.h"
#include "sql/step.h"

namespace drumlin {

/// The definitions of one column in the table and in the batch.
struct ColumnPair {
  Column stored;
  Column batch;
};

/// A different text length is not a type change, because dbt widens text columns before it compares
/// types.
bool has_type_change(const ColumnPair& pair);

/// How a batch's columns differ from a table's, matched by name in any order and letter case.
struct ColumnDiff {
  std::vector<ColumnPair> shared;
  Columns added;
  Columns removed;

  /// Erases `columns` from `removed`, so that the batch may omit them.
  void allow_missing_columns(const Columns& columns);
};

ColumnDiff diff_columns(const Columns& stored, const Columns& batch);

/// Returns the steps that add and drop columns under `policy`. Throws if `policy` does not allow
/// `diff`.
std::vector<Step> plan_column_changes(const Relation& table, const ColumnDiff& diff,
                                      OnSchemaChange policy);

}  // namespace drumlin

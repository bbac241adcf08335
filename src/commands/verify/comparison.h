#pragma once

#include <cstdint>

#include "commands/verify/column_roles.h"
#include "planner/table_diff_queries.h"

namespace drumlin {

/// How a table differs from its rebuild.
struct TableDiff {
  TableComparison comparison;
  Columns rebuilt_columns;  ///< The columns of `comparison.rebuilt`, with the table's names.
  Relation differences;     ///< May be a sample or unset, unless a repair was requested.
  std::int64_t rebuilt_row_count = 0;
  std::int64_t missing_count = 0;
  std::int64_t extra_count = 0;
  std::int64_t differing_count = 0;
  std::int64_t blocked_count = 0;  ///< The differing rows whose key also has extra rows.
  /// For each field after the key, how many differing rows differ in it. Empty if no row differs.
  std::vector<std::int64_t> differing_counts_by_field;

  std::int64_t get_total_count() const { return missing_count + extra_count + differing_count; }
};

/// The `--where` condition, in the member that says when it is applied. The other member is empty.
struct ComparisonFilter {
  std::string before_comparison;
  std::string after_comparison;
};

/// `where` is applied before the comparison only if it has the same result for a stored row and its
/// rebuilt counterpart.
ComparisonFilter plan_row_filter(const std::string& where, const ColumnRoles& roles,
                                 const Columns& stored, const Columns& rebuilt);

TableDiff compare_with_rebuild(NodeRun& run, const ColumnRoles& roles, const Columns& stored,
                               const StagedTable& rebuilt, const Columns& rebuilt_columns,
                               const ComparisonFilter& row_filter, bool should_repair);

/// Whether most values of `column` differ between `first` and `second`, two evaluations of the same
/// query.
bool is_column_nondeterministic(Session& session, const Column& column, const Relation& first,
                                const Relation& second);

}  // namespace drumlin

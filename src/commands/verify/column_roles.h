#pragma once

#include <string>
#include <vector>

#include "materialization/strategy.h"
#include "sql/analysis/column_volatility.h"

namespace drumlin {

/// A column that is not compared.
struct ExcludedColumn {
  std::string name;
  std::string_view reason;
};

/// How the comparison and a repair treat each column of a model.
struct ColumnRoles {
  Key key;  ///< Excludes the parts that a rebuild would not reproduce.
  bool key_is_unique = false;
  std::vector<ExcludedColumn> excluded;
  Columns preserved;    ///< A repair does not update these in an existing row.
  Columns approximate;  ///< Sums of floats.
  Columns unstored;     ///< In the query but not in the table.
  Columns obsolete;     ///< In the table but not in the query, unless `on_schema_change` keeps such
                        ///< columns.
  bool adds_columns = false;  ///< Whether a repair may add the `unstored` columns.

  bool is_excluded(std::string_view name) const;
  bool is_key_column(const Column& column) const;
};

/// `volatility` has an entry for each of the `rebuilt` columns.
ColumnRoles assign_column_roles(const ModelConfig& config, const IncrementalSettings& settings,
                                const Columns& stored, const Columns& rebuilt,
                                const std::vector<Volatility>& volatility);

/// Returns one note for each reason, such as `excluded a, b (depends on the current time)`.
std::vector<std::string> describe_excluded_columns(const ColumnRoles& roles);

}  // namespace drumlin

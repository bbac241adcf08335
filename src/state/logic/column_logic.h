#pragma once

#include <set>
#include <string>
#include <string_view>

#include "common/text.h"
#include "sql/syntax.h"

// The logic of a query, column by column. A query is bound without the schemas of its tables, so
// the results do not depend on the warehouse.
namespace drumlin {

/// Some or all columns of a table.
struct ColumnSet {
  bool has_all = false;
  std::set<std::string> names;

  /// Adds the columns of `other`. Returns whether this set has grown.
  bool add_columns(const ColumnSet& other);

  auto operator<=>(const ColumnSet&) const = default;
};

/// Returns the `columns` field of a logic record for `query`: the hashes of the logic of its rows,
/// of its unlisted columns and of each named column. Returns empty text if `query` is opaque.
std::string compute_column_hashes(const std::string& query, const Syntax& syntax);

/// Whether two queries, with the column hashes `left` and `right`, compute their rows and the
/// columns `required` in the same way. False if either has no hashes.
bool has_same_column_logic(std::string_view left, std::string_view right, const ColumnSet& required,
                           const Syntax& syntax);

/// Returns the columns that the rows and the `required` columns of `query` depend on, for each
/// table that it names by one identifier. Returns no tables if that is not known.
StringMap<ColumnSet> find_required_inputs(const std::string& query, const ColumnSet& required,
                                          const Syntax& syntax);

}  // namespace drumlin

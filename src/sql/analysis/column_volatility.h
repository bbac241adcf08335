#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/syntax.h"

// Which output columns of a query can change while its input is unchanged.
namespace drumlin {

/// What a column's values depend on, other than the rows that the query reads.
struct Volatility {
  bool uses_current_time = false;
  bool uses_random = false;
  bool uses_rendered_value = false;  ///< Its SQL contains a rendered current time or invocation id.
  bool reads_volatile_column =
      false;  ///< It reads a stored column that a volatile expression filled.
  bool depends_on_row_order = false;  ///< It aggregates numbers in an unspecified order.

  /// Whether running the query again may return different values.
  bool is_volatile() const { return uses_current_time || uses_random || uses_rendered_value; }
  Volatility& operator|=(const Volatility& other);
  bool operator==(const Volatility&) const = default;
};

struct TracedColumn {
  std::string name;  ///< Empty if the query does not name the column.
  Volatility volatility;
  std::uint64_t digest = 0;  ///< A hash of its expression and of the expressions that it reads.
  bool is_wildcard = false;  ///< Represents any number of unknown columns.
};

using Lineage = std::vector<TracedColumn>;

/// Returns the lineage of a query whose columns are unknown: a single wildcard.
Lineage make_unknown_lineage();

/// Returns the columns of a table. `table_name` is the name as it is written in the query.
using TableLookup = std::function<Lineage(const std::string& table_name)>;

/// Whether any expression of `query` could set a flag of a column's `Volatility`.
bool has_volatile_expression(const std::string& query, const Syntax& syntax);

/// Returns the output columns of `query`, or nullopt if it is opaque. Clauses that only filter
/// rows, such as `where`, affect no column's volatility.
std::optional<Lineage> trace_columns(const std::string& query, const Syntax& syntax,
                                     const TableLookup& table_lookup);

/// Sets `uses_rendered_value` on each column of `lineage` whose SQL differs in `other`, the lineage
/// of the same template rendered at a different time.
void mark_rendered_columns(Lineage& lineage, const Lineage& other);

/// Adds to each column of `lineage` its volatility in `other`, another rendering of the query.
void merge_volatility(Lineage& lineage, const Lineage& other);

/// Returns the volatility of each of `columns`, the actual output columns of the traced query.
std::vector<Volatility> get_column_volatilities(const Columns& columns, const Lineage& lineage);

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "adapter/stored_relation.h"

namespace drumlin {

/// Asks for the values that `columns` have, or had, in the changed rows of a base table.
struct TracingRequest {
  std::shared_ptr<const StoredRelation> table;
  std::vector<std::string> columns;  ///< Stored names of columns that the query reads.
  /// The expression, over those columns, to which `InputChanges::render_filter` applies. If empty,
  /// it is the first column. It may fail on some rows.
  std::string bucket_expression{};
};

/// The changes to the columns that a node reads of one table, since the node last read it. Its SQL
/// is valid in the node's transaction.
struct InputChanges {
  enum class Kind : std::uint8_t {
    Unchanged,
    Rows,     ///< `rows` is set.
    Buckets,  ///< `render_filter` is set.
    Unknown,  ///< `reason` is set.
  };

  Kind kind = Kind::Unknown;
  /// A parenthesized query for the old and the new version of every changed row. It has the
  /// table's columns, and may have other rows too.
  std::string rows;
  /// With `rows`: like it, for only the new versions.
  std::string inserted_rows;
  /// With `rows`: like it, for only the old versions. Empty if rows were only inserted.
  std::string removed_rows;
  /// Returns a condition, never null, on the SQL expression `value`. It is true if `value` is not
  /// distinct from the old or the new value of the bucket expression in a changed row, and for
  /// about `changed_row_count / table_row_count` of all other values. `value` must have the type of
  /// that expression, except for the width of an integer or the length of a text.
  std::function<std::string(const std::string& value)> render_filter;
  std::string reason;  ///< `the changed rows of raw.orders are not known`
  /// The row count of `rows`, or an estimate of the table's rows that pass the filter.
  std::int64_t changed_row_count = 0;
  std::int64_t table_row_count = 0;
};

}  // namespace drumlin

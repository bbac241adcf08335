#pragma once

#include <span>
#include <string>

#include "sql/column.h"
#include "sql/relation.h"

namespace drumlin {

/// The statements for an index that exists only to speed up the lookups of one run. If the
/// warehouse rejects `create` or `drop`, they have no effect and leave the open transaction usable.
struct LookupIndexSql {
  std::string create;
  std::string drop;
  std::string update_statistics;  ///< Run as the table grows. May be empty.
  /// Run before each batch, to cover the rows written since the last. May be empty.
  std::string refresh{};
  /// The condition that a row is too large for the index. Empty if no row can be.
  std::string oversized_condition{};
};

/// Implemented by a Dialect whose warehouse scans a whole table to find rows without an index.
class LookupIndexDialect {
 public:
  virtual ~LookupIndexDialect() = default;

  virtual LookupIndexSql render_lookup_index(const Relation& table,
                                             std::span<const Column> columns) const = 0;

  /// For lookups of ranges of `column`, by which the table is usually ordered.
  virtual LookupIndexSql render_range_index(const Relation& table, const Column& column) const = 0;
};

}  // namespace drumlin

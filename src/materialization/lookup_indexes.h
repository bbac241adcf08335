#pragma once

#include <cstdint>
#include <vector>

#include "adapter/lookup_index.h"
#include "adapter/session.h"

namespace drumlin {

/// Indexes that exist only during a run of many batches, so that no batch scans the whole table.
/// They never affect which rows are written. Does nothing without a `LookupIndexDialect`.
class LookupIndexes {
 public:
  LookupIndexes(Session& session, Relation table);

  bool is_supported() const { return dialect_ != nullptr; }

  /// Creates an index on `key_columns` unless that is empty, and one on each of `range_columns`.
  void create_indexes(const Columns& key_columns, const Columns& range_columns);

  /// Call before writing `row_count` rows from `rows`, a relation or a parenthesized query with
  /// the table's column names. Drops an index that cannot hold one of them.
  void prepare_for_batch(const std::string& rows, std::int64_t row_count);

  void drop_indexes();

 private:
  Session& session_;
  Relation table_;
  const LookupIndexDialect* dialect_;
  std::vector<LookupIndexSql> indexes_;
  std::int64_t written_row_count_ = 0;
  std::int64_t next_statistics_row_count_ = 0;
};

}  // namespace drumlin

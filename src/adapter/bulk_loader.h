#pragma once

#include <span>

#include "sql/column.h"
#include "sql/relation.h"
#include "value/value.h"

namespace drumlin {

/// Sends rows to a warehouse that cannot read local files.
class BulkLoader {
 public:
  virtual ~BulkLoader() = default;

  /// Inserts `rows` into `table`. Each cell is none or text: numbers, times and booleans in SQL's
  /// format, bytes in hexadecimal, nested values as JSON.
  virtual void insert_text_rows(const Relation& table, const Columns& columns,
                                std::span<const List> rows) = 0;
};

}  // namespace drumlin

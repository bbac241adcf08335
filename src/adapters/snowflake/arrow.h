#pragma once

#include <cstddef>
#include <cstdint>

#include "adapter/connection.h"

struct ArrowArrayStream;

namespace drumlin {

struct StreamOptions {
  std::size_t max_rows = all_rows;
  /// The result's size as Snowflake reported it, or -1. A stream that ends sooner is an Error.
  std::int64_t total_row_count = -1;
  /// Whether the driver converts timestamps of every precision to the unit that their Arrow type
  /// declares. Releases before 1.14 do not.
  bool rescales_timestamps = false;
  /// If set, receives each batch of rows, and the QueryResult has none.
  RowConsumer consume;
};

/// Reads the driver's `stream`. The QueryResult's columns lack the lengths of text types.
QueryResult read_stream(ArrowArrayStream& stream, const StreamOptions& options);

}  // namespace drumlin

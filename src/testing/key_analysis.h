#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "adapter/session.h"
#include "planner/key.h"

namespace drumlin {

/// Rows whose key is to be checked.
struct KeyedRows {
  std::string from;  ///< A relation or a parenthesized query.
  Columns columns;
  std::optional<std::int64_t> row_count;
};

/// The null and duplicate keys that `analyze_key` found.
struct KeyAnalysis {
  Key key;                          ///< Each part that contains a null is marked as nullable.
  std::int64_t null_key_count = 0;  ///< Rows in which every part is null.
  bool has_duplicates = false;
};

/// Finds null and duplicate values of `key`. Costs one pass over `rows`.
KeyAnalysis analyze_key(Session& session, const KeyedRows& rows, Key key);

/// Describes one duplicate key for a message: `site = 'east', slot = '2' (3 rows)`.
std::string describe_duplicate_key(Session& session, const KeyedRows& rows, const Key& key);

/// Formats the leading cells of `row` as values of `key`: `site = 'east', slot = '2'`.
std::string format_key_values(const Key& key, const List& row);

}  // namespace drumlin

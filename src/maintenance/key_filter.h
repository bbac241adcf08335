#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sql/syntax.h"

namespace drumlin::maintenance {

/// An expression that stands for one column of a key.
struct KeyValue {
  std::size_t key_index = 0;
  std::string sql;
  bool may_be_null = true;  ///< If false, the rows in which `sql` is null may be excluded.
};

/// Selects rows by their key: either those whose key is in a table, or those whose first key column
/// passes `render_bucket_filter`.
struct KeyFilter {
  /// Returns a condition, never null, for the rows whose `values` are those of a selected key. The
  /// columns in `values` must be qualified. Returns nullopt if `values` cannot restrict anything.
  std::optional<std::string> render_condition(const Syntax& syntax,
                                              std::span<const KeyValue> values) const;

  /// Returns conditions that `render_condition` implies, each followed by `and`.
  std::string render_range_conditions(std::span<const KeyValue> values) const;

  std::vector<std::size_t> outputs;  ///< The key, as indexes of the model's columns.
  /// For each key column, whether a selected key may have a null there.
  std::vector<bool> has_nulls;
  /// By key index, the smallest and the largest selected value as SQL constants, where known. Such
  /// a range excludes rows much faster than a join on an expression does.
  std::map<std::size_t, std::pair<std::string, std::string>> ranges;
  std::string table;  ///< Its columns are named by `get_key_column_name`.
  std::function<std::string(const std::string& value)> render_bucket_filter;
};

std::string get_key_column_name(std::size_t key_index);

}  // namespace drumlin::maintenance

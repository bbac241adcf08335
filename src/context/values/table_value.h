#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "context/template_values.h"
#include "value/object.h"

namespace drumlin {

/// The contents of a result table. Every cell has a type that agate supports.
struct TableData {
  std::vector<std::string> names;
  std::vector<Value> rows;  ///< Tuples.
};

/// Throws if `table` is not a result table.
const TableData& to_table(const Value& table);

/// Returns the rows as a list of tuples, which is the `data` of `load_result`.
Value get_table_matrix(const Value& table);

/// Returns agate's type name for `column`: `Integer`, `Number`, `Boolean`, `Date`, `DateTime` or
/// `Text`.
std::string_view infer_agate_column_type(const TableData& table, std::size_t column);

}  // namespace drumlin

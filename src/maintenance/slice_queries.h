#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "maintenance/key_filter.h"

// Queries on the slice of a model's rows that key filters select. `columns` are the model's.
namespace drumlin::maintenance {

/// Returns the condition that `filter` selects the row of the table `alias`.
std::string render_row_condition(const Syntax& syntax, const KeyFilter& filter,
                                 std::span<const Column> columns, std::string_view alias);

/// Returns a query for `select_list` of the rows that any of `filters` selects, each once.
/// `get_rows` returns a relation or a parenthesized query that has those of one filter.
std::string render_slice_query(const Syntax& syntax, std::span<const KeyFilter> filters,
                               std::span<const Column> columns, std::string_view select_list,
                               const std::function<std::string(const KeyFilter&)>& get_rows);

/// The column of `render_difference_query` that is 1 for a stored row and 0 for a recomputed one.
std::string get_stored_flag_name(std::span<const Column> columns);

/// Returns a query for the rows that do not occur equally often in the two relations. Rows are
/// compared by the expression `row_hash`, as checksums compare them.
std::string render_difference_query(std::span<const Column> columns, std::string_view row_hash,
                                    std::string_view stored_rows, std::string_view recomputed_rows);

}  // namespace drumlin::maintenance

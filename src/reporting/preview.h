#pragma once

#include <string>
#include <string_view>

#include "adapter/session.h"

// Displays the first rows of a query.
namespace drumlin {

/// Appends `limit max_rows` to `query`, unless it has a limit, does not accept one or is opaque.
std::string render_preview_query(std::string_view query, std::size_t max_rows,
                                 const Syntax& syntax);

/// Formats `result` as a Markdown table with right-aligned numbers.
std::string format_preview_table(const QueryResult& result);

/// Returns a dict for each row of `result`.
List build_preview_rows(const QueryResult& result);

}  // namespace drumlin

#pragma once

#include "execution/executor.h"

namespace drumlin {

/// Returns the write history of each incremental model and snapshot in `nodes`, keyed by unique id.
/// It has only counts and times, never row values. A table that cannot be read causes a warning.
Dict read_table_histories(const RunScope& scope, Warehouse& warehouse,
                          std::span<const Node* const> nodes, std::size_t threads);

/// Converts `instant` to the page's time format: milliseconds since the Unix epoch.
Value to_page_time(Instant instant);

}  // namespace drumlin

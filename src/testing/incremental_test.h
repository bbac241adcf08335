#pragma once

#include <string_view>

#include "refresh/node_refresh.h"

namespace drumlin {

/// Proves that a `not_null`, `accepted_values`, `unique` or `relationships` test, which passed in
/// its last run, still passes, by examining only the rows that the changes since can affect. `sql`
/// is its compiled SQL. Returns false on any doubt, and if it finds a failing row.
bool prove_test_incrementally(NodeRun& run, NodeRefresh& refresh, std::string_view sql);

}  // namespace drumlin

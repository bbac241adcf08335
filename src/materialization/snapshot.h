#pragma once

#include "materialization/strategy.h"

namespace drumlin {

/// Compiles the snapshot and adds what has changed to its history. Never drops or truncates it.
void materialize_snapshot(NodeRun& run);

/// Counts the versions that the rows of `query` would open (as `inserted`) and close (as
/// `updated`). Does not change the stored table.
RowCounts count_version_changes(NodeRun& run, const std::string& query);

}  // namespace drumlin

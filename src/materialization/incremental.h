#pragma once

#include "materialization/strategy.h"

namespace drumlin {

/// Compiles and builds an incremental model, under any strategy.
void materialize_incremental(NodeRun& run);

/// Counts the changes that the rows of `query` would make to the stored table.
RowCounts count_batch_changes(NodeRun& run, const IncrementalSettings& settings,
                              const std::string& query);

}  // namespace drumlin

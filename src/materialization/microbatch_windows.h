#pragma once

#include <string>
#include <vector>

#include "materialization/batch_context.h"
#include "materialization/lookup_indexes.h"
#include "materialization/stored_keys.h"
#include "materialization/table_writer.h"
#include "planner/node_plan.h"
#include "state/batch_log.h"

// The phases of a microbatch model that `run` and `plan` share: choosing the windows, staging one,
// and replacing its stored rows.
namespace drumlin {

/// Returns the windows to load under `plan`, in order, and marks them as pending in `log`.
std::vector<TimeWindow> select_windows(NodeRun& run, const NodePlan& plan, BatchLog& log);

/// Joins adjacent `windows`.
std::vector<TimeWindow> merge_windows(const std::vector<TimeWindow>& windows);

/// `1 batch` or `3 batches`.
std::string format_batch_count(std::size_t count);

struct StagedWindow {
  TimeWindow window;
  PreparedBatch batch;
  std::int64_t excluded_row_count = 0;  ///< Rows of the query that lie outside `window`.
};

/// Stages the rows of `query` that lie in `window`. Throws if any row has a null event time.
StagedWindow stage_window(NodeRun& run, TimeWindow window, const std::string& query);

/// Validates the keys of `staged`, evolves the node's table, and replaces the window's rows in it.
RowCounts replace_window(NodeRun& run, const TableWriter& writer,
                         const IncrementalSettings& settings, StagedWindow staged,
                         LookupIndexes& indexes);

}  // namespace drumlin

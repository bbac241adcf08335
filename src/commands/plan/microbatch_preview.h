#pragma once

#include <string>
#include <vector>

#include "materialization/batch_context.h"
#include "materialization/table_writer.h"
#include "planner/node_plan.h"

namespace drumlin {

/// The batches that a run of a microbatch model would load.
class MicrobatchPreview {
 public:
  /// The arguments must outlive the preview.
  MicrobatchPreview(NodeRun& run, const IncrementalSettings& settings, const NodePlan& plan);

  BatchSize get_batch_size() const { return batch_size_; }
  const std::vector<TimeWindow>& get_windows() const { return windows_; }

  std::string compile_batch(TimeWindow window);
  /// Counts the changes that `query`, the batch of `window`, would make.
  RowCounts count_changes(TimeWindow window, const std::string& query);

 private:
  NodeRun& run_;
  const IncrementalSettings& settings_;
  const NodePlan& plan_;
  BatchSize batch_size_;
  BatchContext batch_context_;
  std::vector<TimeWindow> windows_;
};

}  // namespace drumlin

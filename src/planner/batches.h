#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/time.h"
#include "project/model_config.h"

// Which windows of event time a microbatch model processes.
namespace drumlin {

/// Returns the start of the batch that is `offset` batches after the one that contains `instant`.
Instant get_batch_start(Instant instant, BatchSize size, int offset = 0);
/// The first start of a batch at or after `instant`.
Instant get_batch_ceiling(Instant instant, BatchSize size);
/// `2026-03-01T08`, `2026-03-01`, `2026-03` or `2026`.
std::string format_batch_label(Instant start, BatchSize size);

/// Returns the whole batches that overlap `span`.
std::vector<TimeWindow> split_into_batches(TimeWindow span, BatchSize size);

/// A set of time intervals, such as the event times for which a table is known to be complete.
class IntervalSet {
 public:
  void add_interval(TimeWindow span);
  void remove_interval(TimeWindow span);

  /// The intervals are sorted, disjoint and not adjacent.
  const std::vector<TimeWindow>& get_intervals() const { return intervals_; }

 private:
  std::vector<TimeWindow> intervals_;
};

/// Returns the batches of a regular run at `now`: the current batch, the `lookback` batches before
/// it, each batch that `loaded_intervals` does not fully cover, and the lookback batches of missed
/// runs.
std::vector<TimeWindow> find_due_batches(const BatchSettings& settings,
                                         const IntervalSet& loaded_intervals, Instant now);

}  // namespace drumlin

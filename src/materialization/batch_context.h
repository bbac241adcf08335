#pragma once

#include <memory>

#include "compiler/node_run.h"
#include "planner/batches.h"

// The event time of a microbatch model, and the batch context of its templates.
namespace drumlin {

/// Throws if `config` has no `event_time`.
const std::string& require_event_time(const ModelConfig& config);

/// A model's `event_time`, resolved against the columns of its rows.
struct EventTime {
  std::string expression;
  DataType type;

  std::string render_in_window(const Syntax& syntax, TimeWindow window) const;
};

/// Resolves the node's `event_time` in `rows`, a relation or a parenthesized query with `columns`.
EventTime resolve_event_time(Session& session, const ModelConfig& config, const std::string& rows,
                             const Columns& columns);

/// Restricts the templates of a microbatch model to one window at a time.
class BatchContext {
 public:
  BatchContext(NodeRun& run, BatchSize size);

  /// Makes `ref`, `source` and `model.batch` refer to `window`.
  void enter_batch(TimeWindow window);

  /// Returns a warning for each parent that `query`, the batch compiled last, filters by event time
  /// and that has rows with a null event time, which no window selects.
  Notes find_unreachable_rows(const std::string& query) const;

 private:
  class FilteredParents;

  NodeRun& run_;
  BatchSize size_;
  std::shared_ptr<FilteredParents> parents_;  ///< Shared with the node's context.
};

}  // namespace drumlin

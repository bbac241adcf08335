#pragma once

#include <mutex>

#include "adapter/session.h"
#include "context/run_context.h"
#include "project/node.h"
#include "sql/analysis/column_volatility.h"

namespace drumlin {

/// Traces a model's columns through its upstream models, and caches the result for each model.
/// Thread-safe.
class LineageCache {
 public:
  Lineage get_lineage(const RunScope& scope, Session& session, const Node& node);

 private:
  Lineage trace_model(const RunScope& scope, Session& session, const Node& model,
                      bool is_incremental);

  std::mutex mutex_;
  StringMap<Lineage> lineages_by_id_;  ///< By unique id.
};

/// Returns those of `columns` whose values an incremental run derives from the model's existing
/// table, or all if its query is opaque. Call it outside a transaction.
Columns find_carried_columns(const RunScope& scope, Session& session, const Node& node,
                             const Columns& columns);

}  // namespace drumlin

#pragma once

#include <mutex>
#include <span>
#include <unordered_map>

#include "commands/plan/node_prediction.h"
#include "compiler/node_run.h"

namespace drumlin {

/// Predicts whether a table, a view or a seed would be reused, maintained or rebuilt.
class RefreshPredictor {
 public:
  RefreshPredictor(std::span<const Node* const> nodes, bool counts_rows)
      : nodes_(nodes), counts_rows_(counts_rows) {}

  /// Refines `prediction`, which so far assumes a rebuild. Call it for each node with a relation,
  /// after its upstream nodes. Thread-safe.
  void refine_prediction(NodeRun& run, NodePrediction& prediction);

 private:
  /// Returns a node that the run would write, and that `node` reads directly or through views.
  const Node* find_written_input(const Manifest& manifest, const Node& node);

  std::span<const Node* const> nodes_;
  bool counts_rows_;
  std::once_flag tracking_flag_;
  std::mutex mutex_;
  /// For each node, itself if the run would write it, or else the written input of a view, or null.
  std::unordered_map<const Node*, const Node*> written_nodes_;
};

}  // namespace drumlin

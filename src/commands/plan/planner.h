#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "commands/plan/node_prediction.h"
#include "commands/plan/planned_query.h"
#include "state/logic/fingerprint_store.h"

namespace drumlin {

/// Predicts what `build` would do to `nodes`. Its sessions should be read-only, because the nodes'
/// templates may run any statement.
class RunPlanner {
 public:
  RunPlanner(const RunScope& scope, std::vector<const Node*> nodes, bool counts_rows);

  /// Plans the node of `run`; its upstream nodes must be planned first. Errors are recorded in its
  /// prediction. Thread-safe.
  void predict_node(NodeRun& run);

  NodePrediction& get_prediction(const Node& node) { return predictions_.at(&node); }

  /// The predictions so far, in the order of the nodes.
  std::vector<NodePrediction> take_predictions();

 private:
  void load_fingerprints(Session& session);

  const RunScope& scope_;
  std::vector<const Node*> nodes_;
  bool counts_rows_;
  PlannedRelations planned_relations_;
  AcceptedConstructs accepted_constructs_;
  std::unordered_map<const Node*, NodePrediction> predictions_;
  std::mutex fingerprints_mutex_;
  std::optional<FingerprintStore> fingerprints_;
};

}  // namespace drumlin

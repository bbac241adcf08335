#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "artifacts/node_result.h"
#include "execution/audit_plan.h"

namespace drumlin {

/// Runs an audited node's tests while that node is built, and stores their results until the
/// scheduler reaches the tests. Thread-safe.
class Auditor {
 public:
  explicit Auditor(AuditPlan plan) : plan_(std::move(plan)) {}

  /// Calls `action` on `run`, with an audit if the plan has one for its node. Throws if the audit
  /// fails.
  void build_with_audit(NodeRun& run, const std::function<void(NodeRun&)>& action);

  /// Removes and returns the result of the test `node`, if it ran in an audit.
  std::optional<NodeResult> take_result(const Node& node);

 private:
  void build_audited_node(NodeRun& run, const NodeAudit& node_audit,
                          const std::function<void(NodeRun&)>& action);

  const AuditPlan plan_;
  std::mutex mutex_;
  std::unordered_map<const Node*, NodeResult> results_;
};

}  // namespace drumlin

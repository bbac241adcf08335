#pragma once

#include <functional>

#include "compiler/node_run.h"

// Write-audit-publish: hides a node's batch from readers until its tests have passed. Nothing here
// has any effect on a node without an audit.
namespace drumlin {

struct Audit {
  /// Runs the tests on the node's session, where the node's name resolves to the uncommitted table.
  /// Throws if the node must not publish.
  std::function<void()> run_tests;
  /// Whether a test may execute DDL, for example to store its failures.
  bool executes_ddl = false;
  bool is_pending = false;
};

/// Marks the audit as pending and, until it has passed, rejects any statement that would commit the
/// node's rows.
class AuditGuard {
 public:
  explicit AuditGuard(NodeRun& run);
  AuditGuard(const AuditGuard&) = delete;
  AuditGuard& operator=(const AuditGuard&) = delete;
  ~AuditGuard() { run_.session.get_transaction().set_commit_guard(nullptr); }

  /// Call once all rows are written. A hook that commits then triggers the audit instead of being
  /// rejected.
  void mark_batch_complete() const;

 private:
  NodeRun& run_;
};

bool is_audit_pending(const NodeRun& run);

/// If the audit is pending, runs its tests on the table as the session currently sees it.
void audit_batch(NodeRun& run);

/// Calls `write`, which applies a staged batch to the stored table. If an audit is pending, `write`
/// may be called twice: see `AuditedWrite`.
void write_with_audit(NodeRun& run, const std::function<void()>& write);

}  // namespace drumlin

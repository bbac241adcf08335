#include "materialization/audit.h"

namespace drumlin {
namespace {

[[noreturn]] void reject_commit() {
  throw Error("this SQL would commit the batch before its audit has passed")
      .with_hint("remove the commit or the DDL from the macro, or set meta: {audit: false}");
}

}  // namespace

AuditGuard::AuditGuard(NodeRun& run) : run_(run) {
  if (run.audit == nullptr) {
    return;
  }
  run.session.get_protocol().prepare_audit();
  run.audit->is_pending = true;
  run.session.get_transaction().set_commit_guard(reject_commit);
}

void AuditGuard::mark_batch_complete() const {
  if (is_audit_pending(run_)) {
    run_.session.get_transaction().set_commit_guard([&run = run_] { audit_batch(run); });
  }
}

bool is_audit_pending(const NodeRun& run) { return run.audit != nullptr && run.audit->is_pending; }

void audit_batch(NodeRun& run) {
  if (!is_audit_pending(run)) {
    return;
  }
  run.session.get_transaction().set_commit_guard(reject_commit);
  run.audit->run_tests();
  run.audit->is_pending = false;
  run.session.get_transaction().set_commit_guard(nullptr);
}

void write_with_audit(NodeRun& run, const std::function<void()>& write) {
  if (!is_audit_pending(run)) {
    write();
    return;
  }
  const Notes notes = run.outcome.notes;
  run.session.get_protocol().write_with_audit(
      {.table = run.node.relation.with_kind(RelationKind::Table),
       .write = write,
       .run_audit = [&] { audit_batch(run); },
       .discard_notes = [&] { run.outcome.notes = notes; },
       .audit_executes_ddl = run.audit->executes_ddl});
}

}  // namespace drumlin

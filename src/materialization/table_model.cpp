#include "materialization/table_model.h"

#include "materialization/observed_state.h"
#include "materialization/phases.h"
#include "materialization/reuse.h"
#include "materialization/table_maintenance.h"

namespace drumlin {
namespace {

void rebuild_table(NodeRun& run, NodeRefresh& refresh, const NodePlan& plan,
                   const std::string& query) {
  refresh.prepare_rebuild();
  const std::int64_t row_count = replace_table(
      run, plan.stored,
      render_clustered_query(run.session, run.get_config(), run.outcome.notes, query));
  refresh.record_rebuild();
  if (run.session.get_dialect().get_capabilities().counts_created_rows) {
    run.outcome.rows_affected = row_count;
    run.outcome.message = format_count(row_count, "row");
  }
}

/// A `rebuild_reason` that is not empty prevents maintenance.
void refresh_table(NodeRun& run, const CompiledQuery& compiled, std::string rebuild_reason) {
  const std::string tracked_query = get_tracked_query(run, compiled);
  NodeRefresh refresh(run, tracked_query);
  TableMaintenance maintenance(run, refresh, tracked_query);
  maintenance.require_rebuild(std::move(rebuild_reason));
  if (try_reuse_relation(run, refresh)) {
    return;
  }
  run_with_hooks(run, RelationKind::Table, [&] {
    const std::string query = compiled.translate_query();
    const NodePlan plan = prepare_build(run, {.materialization = "table"});
    if (!maintenance.try_maintain_table()) {
      rebuild_table(run, refresh, plan, query);
    }
  });
  refresh.save_state();
}

}  // namespace

void materialize_table(NodeRun& run) {
  const CompiledQuery compiled(run);
  const Notes notes = run.outcome.notes;
  try {
    refresh_table(run, compiled, "");
  } catch (const MaintenanceError& error) {
    run.session.take_applied_sql();
    run.outcome.notes = notes;
    refresh_table(run, compiled, error.what());
  }
}

}  // namespace drumlin

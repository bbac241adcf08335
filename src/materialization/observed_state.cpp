#include "materialization/observed_state.h"

#include "state/snapshots.h"

namespace drumlin {

ObservedState observe_state(NodeRun& run, const BuildRequest& request) {
  Session& session = run.session;
  const Relation& relation = run.node.relation;
  ObservedState state{.materialization = request.materialization,
                      .is_overridden = request.is_overridden,
                      .has_full_refresh_flag = run.get_invocation().full_refresh,
                      .resumes_batches = run.previous_batches &&
                                         !run.previous_batches->successful.empty() &&
                                         run.get_config().incremental.is_microbatch(),
                      .incremental_settings = request.incremental_settings,
                      .stored = session.find_relation(relation)};
  const bool has_table = state.stored && state.stored->kind == RelationKind::Table;
  const bool is_native = !request.is_overridden;

  if (!is_native || request.materialization != "snapshot" || !state.stored) {
    const std::optional<std::string> id_column =
        find_snapshot_id_column(run.scope, session, relation);
    state.has_snapshot_record = id_column.has_value();
    state.has_snapshot_history = id_column && is_snapshot_table(session, state.stored, *id_column);
  }
  if (is_native && request.materialization == "incremental") {
    // A microbatch model is compiled after it is planned, so the value is not cached yet.
    const bool is_needed =
        !run.get_config().incremental.is_microbatch() || (has_table && !state.resumes_batches);
    state.is_incremental = is_needed && run.context.is_incremental();
  }
  state.is_seed_table_reusable = request.seed_columns != nullptr && has_table &&
                                 session.get_dialect().get_capabilities().reuses_seed_tables &&
                                 !run.context.should_full_refresh() &&
                                 session.get_columns(*state.stored) == *request.seed_columns;
  return state;
}

NodePlan prepare_build(NodeRun& run, const BuildRequest& request) {
  NodePlan plan = plan_node(run.node, run.get_config(), observe_state(run, request));
  if (plan.rejection) {
    throw Error(std::move(*plan.rejection));
  }
  if (plan.clears_snapshot_record) {
    record_snapshot(run.session, run.node.relation, "");
  }
  return plan;
}

}  // namespace drumlin

#include "materialization/logic_tracking.h"

#include <algorithm>

#include "common/log.h"
#include "planner/node_plan.h"
#include "state/logic/fingerprint_store.h"

namespace drumlin {

struct LogicTracker {
  FingerprintStore store;
  std::mutex mutex;
  std::vector<StaleTable> stale_tables;
};

void begin_logic_tracking(const RunScope& scope, Session& session,
                          std::span<const Node* const> nodes) {
  if (std::ranges::any_of(nodes, [](const Node* node) {
        return node->type == ResourceType::Model || node->type == ResourceType::Function;
      })) {
    scope.run_context->logic_tracker.get_or_compute(
        [&] { return LogicTracker{.store = FingerprintStore(scope, session, nodes)}; });
  }
}

bool is_full_rebuild(NodeRun& run) {
  if (LogicTracker* tracker = run.scope.run_context->logic_tracker.find_value()) {
    tracker->store.on_node_start(run.node);
  }
  const std::string_view kind = run.node.get_materialization();
  if (is_refreshable_materialization(kind)) {
    const ObservedState state{.materialization = kind,
                              .has_full_refresh_flag = run.get_invocation().full_refresh,
                              .stored = run.session.find_relation(run.node.relation)};
    return plan_node(run.node, run.get_config(), state).action != Action::Refresh;
  }
  return !run.context.is_incremental();
}

void record_rebuild(const RunScope& scope, Session& session, const Node& node) {
  if (LogicTracker* tracker = scope.run_context->logic_tracker.find_value()) {
    tracker->store.on_node_rebuild(session, node);
  }
}

void report_staleness(NodeRun& run) {
  LogicTracker* tracker = run.scope.run_context->logic_tracker.find_value();
  if (auto stale = tracker != nullptr ? tracker->store.on_node_success(run.session, run.node)
                                      : std::nullopt) {
    run.outcome.notes.push_back("stale: " + stale->format_reason());
    const std::scoped_lock lock(tracker->mutex);
    tracker->stale_tables.push_back(std::move(*stale));
  }
}

void finish_logic_tracking(const RunScope& scope, Session& session) {
  LogicTracker* tracker = scope.run_context->logic_tracker.find_value();
  if (tracker == nullptr) {
    return;
  }
  tracker->store.save_initial_records(session);
  if (!tracker->stale_tables.empty()) {
    emit_event({.level = Level::Warn,
                .name = "StaleLogic",
                .message = format_rebuild_advice(scope, tracker->stale_tables)});
  }
}

}  // namespace drumlin

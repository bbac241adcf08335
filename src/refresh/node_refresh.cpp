#include "refresh/node_refresh.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "common/log.h"
#include "refresh/checksum_queries.h"
#include "refresh/input_tracker.h"
#include "refresh/node_logic.h"
#include "refresh/table_write.h"
#include "sql/statement.h"
#include "state/tombstones.h"

namespace drumlin {

struct NodeRefresh::Tracking {
  explicit Tracking(NodeRun& run)
      : store(run.scope.run_context->refresh_store.find_value()),
        start_time(get_read_time(run.session)),
        write(run.scope, run.session, run.node.relation) {}

  InputTracker& get_tracker(const StoredRelation& table) {
    return *std::ranges::find(trackers, table.relation.render_name(),
                              [](const InputTracker& tracker) {
                                return tracker.get_input().table->relation.render_name();
                              });
  }

  RefreshStore* store;
  WriteTracker::Time start_time;
  TableWrite write;
  ScopedWarningCapture warning_capture;
  std::optional<QueryResolver> resolver;
  std::shared_ptr<const ResolvedQuery> query;
  std::vector<QueryInput> inputs;
  std::deque<InputTracker> trackers;
  std::vector<TracingRequest> requests;

  std::optional<NodeState> previous;
  NodeState state;
  std::shared_ptr<const StoredRelation> output;  ///< As `is_output_intact` found it.
  std::string failure;  ///< Why tracking ended after the node was resolved.
  bool has_recorded_inputs = false;
  bool is_recorded = false;
};

namespace {

bool keeps_history(const Node& node) {
  return node.type == ResourceType::Snapshot || node.get_materialization() == "incremental";
}

DetectionTraits get_traits(Session& session) {
  return session.get_warehouse().get_change_detector()->get_traits();
}

std::string hash_output_definition(NodeRun& run, const StoredRelation& output) {
  ChangeDetector& detector = *run.session.get_warehouse().get_change_detector();
  return compute_state_hash(sets_relation_properties(run)
                                ? output.definition +
                                      detector.read_properties(run.session, output.relation)
                                : output.definition);
}

/// Returns the query by which a change feed reads its tombstones, or an empty string if it has
/// none.
std::string render_tombstone_query(NodeRun& run) {
  const std::optional<Relation> table = run.get_config().meta.delete_when.get_value()
                                            ? find_tombstone_table(run.session, run.node.relation)
                                            : std::nullopt;
  return table ? "select * from " + table->render_name() : "";
}

}  // namespace

NodeRefresh::NodeRefresh(NodeRun& run, std::string query)
    : run_(run), query_(std::move(query)), tracking_(std::make_unique<Tracking>(run)) {}

/// A query that was not analysed may have written any table.
NodeRefresh::~NodeRefresh() {
  const Dialect& dialect = run_.session.get_dialect();
  if (!obstacle_.empty() && !tracking_->query &&
      (dialect.get_capabilities().queries_can_write ||
       contains_nested_write(query_, dialect.get_lexical_rules()))) {
    SessionWrites(run_.session.get_warehouse().get_write_tracker()).begin_unknown_write();
  }
}

void NodeRefresh::set_obstacle(std::string obstacle) {
  obstacle_ = std::move(obstacle);
  is_resolved_ = true;
}

void NodeRefresh::resolve_node() {
  if (std::exchange(is_resolved_, true)) {
    return;
  }
  Tracking& tracking = *tracking_;
  Session& session = run_.session;
  const auto resolve = [&] {
    if (tracking.store == nullptr) {
      throw Untrackable{"changes cannot be detected in this warehouse"};
    }
    if (session.get_writes().has_side_effects()) {
      throw Untrackable{"its template executes a statement that may write"};
    }
    QueryResolver& resolver = tracking.resolver.emplace(session, tracking.store->get_relations());
    check_node_is_trackable(run_, resolver);
    QueryDependencies dependencies{.signature = resolver.get_environment().settings};
    if (run_.node.type != ResourceType::Seed) {
      tracking.query = resolver.resolve_query(query_);
      dependencies = resolver.find_dependencies(*tracking.query);
    }
    tracking.inputs = std::move(dependencies.inputs);
    const std::string tombstone_query = render_tombstone_query(run_);
    if (!tombstone_query.empty()) {
      tracking.inputs.append_range(
          resolver.find_dependencies(*resolver.resolve_query(tombstone_query)).inputs);
    }
    tracking.state.logic = hash_node_logic(run_, query_ + tombstone_query);
    tracking.state.dependencies = compute_state_hash(dependencies.signature);
  };
  try {
    if (!try_optional_queries(session, resolve)) {
      throw Untrackable{"the catalog could not be read"};
    }
  } catch (Untrackable& untrackable) {
    obstacle_ = std::move(untrackable.obstacle);
    return;
  }
  tracking.previous = tracking.store->find_node_state(run_.node);
  if (run_.node.get_materialization() == "view") {
    return;  // A view does not depend on any rows.
  }
  const DetectionTraits traits = get_traits(session);
  const bool uses_checksums =
      !traits.has_stamps || (traits.scans_by_default && !keeps_history(run_.node));
  const NodeState* previous = find_logic_change().empty() ? &*tracking.previous : nullptr;
  for (const QueryInput& input : tracking.inputs) {
    tracking.trackers.emplace_back(session, *tracking.store, input, previous, uses_checksums);
  }
}

bool NodeRefresh::run_if_tracked(const std::function<void()>& action) {
  if (!run_.get_invocation().reuse || !get_obstacle().empty() || !tracking_->failure.empty()) {
    return false;
  }
  try {
    if (!try_optional_queries(run_.session, action)) {
      tracking_->failure = "its inputs could not be compared";
    }
  } catch (Untrackable& untrackable) {
    tracking_->failure = std::move(untrackable.obstacle);
  }
  return tracking_->failure.empty();
}

const ResolvedQuery* NodeRefresh::find_query() {
  return get_obstacle().empty() ? tracking_->query.get() : nullptr;
}

const std::string& NodeRefresh::get_obstacle() {
  resolve_node();
  return obstacle_;
}

std::span<const QueryInput> NodeRefresh::get_inputs() {
  resolve_node();
  return tracking_->inputs;
}

std::shared_ptr<const ResolvedQuery> NodeRefresh::resolve_query(std::string sql) {
  try {
    return get_obstacle().empty() ? tracking_->resolver->resolve_query(std::move(sql)) : nullptr;
  } catch (const Untrackable&) {
    return nullptr;
  }
}

std::string NodeRefresh::find_logic_change() const {
  const Tracking& tracking = *tracking_;
  if (!run_.get_invocation().reuse) {
    return "--no-reuse";
  }
  if (run_.get_invocation().full_refresh) {
    return "--full-refresh";
  }
  if (!obstacle_.empty() || !tracking.failure.empty()) {
    return obstacle_ + tracking.failure;
  }
  if (run_.get_config().full_refresh == true) {
    return "it sets full_refresh";
  }
  if (!tracking.previous) {
    return keeps_history(run_.node) ? "its last run may have written rows"
                                    : "it has no recorded state";
  }
  if (tracking.previous->logic != tracking.state.logic) {
    return run_.node.type == ResourceType::Seed ? "its file or config changed"
                                                : "its SQL or config changed";
  }
  return tracking.previous->dependencies != tracking.state.dependencies
             ? "a view, a column or a setting that it reads changed"
             : "";
}

bool NodeRefresh::is_output_intact() {
  if (run_.node.type == ResourceType::Test) {
    return true;
  }
  Tracking& tracking = *tracking_;
  Session& session = run_.session;
  const NodeState& previous = *tracking.previous;
  tracking.output = tracking.store->get_relations().find_relation(
      session, to_stored_name(session.get_dialect(), run_.node.relation));
  if (!tracking.output || !tracking.output->obstacle.empty() ||
      hash_output_definition(run_, *tracking.output) != previous.output_definition) {
    return false;
  }
  const StoredRelation& output = *tracking.output;
  TableVersions& tables = tracking.store->get_tables();
  if (output.is_view()) {
    return true;
  }
  if (previous.output.stamp == identity_key) {
    const TableFacts facts = tables.get_known_facts(session, output, "");
    return facts.checksums.contains(identity_key) &&
           facts.checksums.at(identity_key) == previous.output.checksum;
  }
  if (!get_traits(session).has_stamps) {
    return tables.find_checksum(session, output, output.columns, "") == previous.output.checksum;
  }
  return previous.output.stamp == (session.is_in_transaction()
                                       ? tables.refresh_stamp(session, output)
                                       : tables.get_stamp(session, output));
}

bool NodeRefresh::try_reuse() {
  Outcome& outcome = run_.outcome;
  outcome.refresh = RefreshKind::Full;
  Tracking& tracking = *tracking_;
  std::string reason;
  run_if_tracked([&] {
    std::ranges::for_each(tracking.trackers, &InputTracker::pin_stamp);
    if (!find_logic_change().empty()) {
      return;
    }
    if (const auto changed = std::ranges::find_if(tracking.trackers, &InputTracker::has_changed);
        changed != tracking.trackers.end()) {
      reason = changed->get_input().table->relation.get_label() + " changed";
    } else if (!is_output_intact()) {
      reason = "its relation was changed or dropped";
    }
  });
  outcome.refresh_reason = reason.empty() ? find_logic_change() : reason;
  if (!outcome.refresh_reason.empty()) {
    return false;
  }
  for (const CapturedWarning& warning : tracking.previous->warnings) {
    emit_warning(warning.event_name, warning.message);
  }
  // With the current stamps, the next run need not compare checksums again.
  for (InputTracker& tracker : tracking.trackers) {
    tracking.previous->inputs[tracker.get_input().table->relation.render_name()].stamp =
        tracker.pin_stamp();
  }
  tracking.store->store_node_state(run_.node, tracking.previous);
  outcome.refresh = RefreshKind::Reused;
  outcome.message = "reused";
  return true;
}

std::string NodeRefresh::find_rebuild_reason() {
  Tracking& tracking = *tracking_;
  Session& session = run_.session;
  bool is_intact = false;
  run_if_tracked([&] {
    if (!find_logic_change().empty()) {
      return;
    }
    if (run_.node.type != ResourceType::Test && session.is_in_transaction() &&
        session.find_relation(run_.node.relation).value_or(Relation()).kind ==
            RelationKind::Table) {
      session.get_warehouse().get_change_detector()->lock_table(session, run_.node.relation);
    }
    is_intact = is_output_intact();
    if (is_intact && tracking.output) {
      tracking.write.begin_changes(tracking.previous->output.stamp);
    }
  });
  const std::string reason = find_logic_change();
  return reason.empty() && !is_intact ? "its relation was changed or dropped" : reason;
}

InputChanges NodeRefresh::find_changes(const TracingRequest& request) {
  InputChanges changes;
  if (!run_if_tracked(
          [&] { changes = tracking_->get_tracker(*request.table).find_changes(request); })) {
    changes.reason = tracking_->failure;
  }
  return changes;
}

InputChanges NodeRefresh::find_changed_rows(const StoredRelation& table) {
  InputChanges changes;
  if (!run_if_tracked([&] { changes = tracking_->get_tracker(table).find_changed_rows(); })) {
    changes.reason = tracking_->failure;
  }
  return changes;
}

bool NodeRefresh::has_changed(const StoredRelation& table) {
  bool is_changed = true;
  run_if_tracked([&] { is_changed = tracking_->get_tracker(table).has_changed(); });
  return is_changed;
}

std::int64_t NodeRefresh::get_stored_row_count() {
  const std::optional<Checksum> checksum = tracking_->store->get_tables().find_checksum(
      run_.session, *tracking_->output, {}, tracking_->previous->output.stamp);
  return checksum.value_or(Checksum()).row_count;
}

void NodeRefresh::set_tracing_requests(std::vector<TracingRequest> requests) {
  tracking_->requests = std::move(requests);
  std::ranges::for_each(tracking_->trackers, &InputTracker::enable_checksums);
}

void NodeRefresh::record_inputs() {
  if (!std::exchange(tracking_->has_recorded_inputs, true)) {
    for (InputTracker& tracker : tracking_->trackers) {
      tracker.record_version(tracking_->state, tracking_->requests);
    }
  }
}

bool NodeRefresh::are_inputs_consistent() {
  Tracking& tracking = *tracking_;
  Session& session = run_.session;
  // A concurrent hook may have replaced a view or a function since the query was resolved.
  if (tracking.query &&
      !is_fact_current(session, WriteTracker::definitions_target, tracking.start_time) &&
      run_.node.get_materialization() != "view") {
    QueryResolver resolver(session, tracking.store->get_relations());
    if (compute_state_hash(resolver.find_dependencies(*resolver.resolve_query(query_)).signature) !=
        tracking.state.dependencies) {
      return false;
    }
  }
  return std::ranges::all_of(tracking.trackers, [&](InputTracker& tracker) {
    return tracker.is_consistent(tracking.start_time);
  });
}

void NodeRefresh::prepare_rebuild() {
  run_if_tracked([&] { record_inputs(); });
}

void NodeRefresh::record_rebuild() {
  Tracking& tracking = *tracking_;
  run_.outcome.refresh = RefreshKind::Full;
  run_if_tracked([&] {
    record_inputs();
    tracking.write.record_replacement();
    tracking.is_recorded = get_traits(run_.session).has_stamps || are_inputs_consistent();
  });
}

bool NodeRefresh::record_changes(const RowChanges& changes) {
  Tracking& tracking = *tracking_;
  return run_if_tracked([&] {
    record_inputs();
    if (!are_inputs_consistent()) {
      throw Untrackable{"an input changed while it was read"};
    }
    tracking.write.record_changes(changes);
    tracking.trackers.clear();  // They need no second check.
    tracking.is_recorded = true;
  });
}

void NodeRefresh::record_batch(const std::function<bool()>& write) {
  Tracking& tracking = *tracking_;
  Session& session = run_.session;
  const Relation name = to_stored_name(session.get_dialect(), run_.node.relation);
  std::shared_ptr<const StoredRelation> output;
  run_if_tracked([&] {
    output = tracking.store->get_relations().find_relation(session, name);
    if (output && output->obstacle.empty()) {
      tracking.state.output.stamp = tracking.store->get_tables().get_stamp(session, *output);
    }
    tracking.write.begin_capture();
  });
  const bool has_written = write();
  run_if_tracked([&] {
    tracking.write.finish_capture();
    if (has_written || !output || !output->obstacle.empty() ||
        session.get_writes().has_side_effects()) {
      return;
    }
    // The run was a function of its own table too. A changed column fails the next comparison.
    record_inputs();
    tracking.output = output;
    if (!get_traits(session).has_stamps) {
      tracking.state.output = tracking.write.identify_version(*output);
    }
    tracking.is_recorded = get_traits(session).has_stamps || are_inputs_consistent();
  });
}

void NodeRefresh::record_pass() {
  run_if_tracked([&] {
    record_inputs();
    tracking_->is_recorded = get_traits(run_.session).has_stamps || are_inputs_consistent();
  });
}

void NodeRefresh::save_state() {
  Tracking& tracking = *tracking_;
  if (tracking.store == nullptr || !run_.get_invocation().reuse) {
    return;
  }
  const auto finish = [&] {
    tracking.write.publish_facts();
    // A note that is a warning can fail the node, and only a run can produce it again.
    if (!tracking.is_recorded || std::ranges::any_of(run_.outcome.notes, &Note::is_warning)) {
      tracking.is_recorded = false;
      return;
    }
    tracking.state.warnings = tracking.warning_capture.get_warnings();
    // A stamp is compared after the commit, so that the scan does not prolong the node's locks.
    tracking.is_recorded = !get_traits(run_.session).has_stamps || are_inputs_consistent();
    if (run_.node.type == ResourceType::Test) {
      return;
    }
    const StoredRelation* output =
        keeps_history(run_.node) ? tracking.output.get() : tracking.write.find_relation();
    tracking.is_recorded = tracking.is_recorded && output != nullptr;
    if (tracking.is_recorded) {
      tracking.state.output_name = output->relation.render_name();
      tracking.state.output_definition = hash_output_definition(run_, *output);
      tracking.state.output =
          keeps_history(run_.node) ? tracking.state.output : tracking.write.get_version();
    }
  };
  bool is_saved = false;
  try {
    is_saved = run_if_tracked(finish) && tracking.is_recorded;
  } catch (const Error&) {
    // The node has committed, so neither a cancellation nor a lost connection may fail it.
    is_saved = false;
  }
  tracking.store->store_node_state(run_.node,
                                   is_saved ? std::optional(tracking.state) : std::nullopt);
}

}  // namespace drumlin

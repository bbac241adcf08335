#include "materialization/table_maintenance.h"

#include <fmt/format.h>

#include <set>

#include "common/text.h"
#include "context/contract.h"
#include "materialization/audit.h"
#include "materialization/table_writer.h"

namespace drumlin {
namespace {

RefreshMode parse_refresh_mode(const Value& setting, const Dialect& dialect) {
  if (!setting.has_value()) {
    return dialect.get_capabilities().maintains_tables_by_default ? RefreshMode::Auto
                                                                  : RefreshMode::Full;
  }
  const std::string name = setting.to_str();
  if (name == "auto") {
    return RefreshMode::Auto;
  }
  if (name == "incremental") {
    return RefreshMode::Incremental;
  }
  if (name == "full") {
    return RefreshMode::Full;
  }
  throw Error(fmt::format("meta.refresh_mode is '{}', but must be auto, incremental or full", name))
      .with_kind(ErrorKind::Compilation);
}

/// Calls `action`, and converts the errors that a rebuild might avoid to MaintenanceError.
template <class Action>
auto run_maintenance_step(const Session& session, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (session.is_cancelled()) {
      throw;
    }
    throw MaintenanceError("its incremental SQL failed: " +
                           error.message.substr(0, error.message.find('\n')));
  }
}

}  // namespace

TableMaintenance::TableMaintenance(NodeRun& run, NodeRefresh& refresh, const std::string& query)
    : run_(run),
      refresh_(refresh),
      mode_(parse_refresh_mode(run.node.config.get_value("meta")["refresh_mode"],
                               run.session.get_dialect())) {
  // `--empty` adds a limit to each input.
  if (mode_ != RefreshMode::Incremental || run.get_invocation().empty) {
    return;
  }
  if (const std::string obstacle = prepare_plan(); !obstacle.empty()) {
    if (!plan_ && !run.get_config().has_hooks()) {
      run.session.describe_query(query);  // An invalid query must fail with the warehouse's error.
    }
    throw Error(fmt::format("refresh_mode is incremental, but the table cannot be maintained, "
                            "because {}",
                            obstacle))
        .with_hint("set meta.refresh_mode to auto, which rebuilds the table, or change the model")
        .with_code(ErrorCode::UnmaintainableQuery);
  }
}

std::string TableMaintenance::prepare_plan() {
  if (!plan_) {
    const ResolvedQuery* query = refresh_.find_query();
    if (query == nullptr) {
      return refresh_.get_obstacle();
    }
    plan_.emplace(*query);
  }
  return plan_->get_obstacle().empty() ? "" : "its query has " + plan_->get_obstacle();
}

bool TableMaintenance::describe_table() {
  table_.relation = run_.node.relation.with_kind(RelationKind::Table);
  table_.columns = run_.session.get_columns(table_.relation);
  const std::vector<OutputColumn>& outputs = refresh_.find_query()->bound.get_output().columns;
  if (outputs.size() != table_.columns.size()) {
    return false;
  }
  if (!has_contract(run_.node)) {
    return true;
  }
  Columns ordered;
  for (const OutputColumn& output : outputs) {
    const Column* column = find_column(table_.columns, output.name);
    if (column == nullptr) {
      return false;
    }
    ordered.push_back(*column);
  }
  table_.columns = std::move(ordered);
  return true;
}

std::expected<AffectedKeys, std::string> TableMaintenance::find_keys() {
  std::string obstacle = mode_ == RefreshMode::Full ? "its refresh_mode is full" : "";
  if (obstacle.empty() && run_.get_invocation().reuse) {
    obstacle = prepare_plan();
  }
  if (plan_ && obstacle.empty()) {
    std::vector<TracingRequest> requests;
    for (const maintenance::KeyPath& path : plan_->get_paths()) {
      requests.push_back(path.request);
    }
    refresh_.set_tracing_requests(std::move(requests));
  }
  if (!rebuild_reason_.empty()) {
    return std::unexpected(rebuild_reason_);
  }
  if (!obstacle.empty()) {
    const std::string& change = run_.outcome.refresh_reason;  // Why the table was not reused.
    return std::unexpected(change.empty() || change == obstacle ? obstacle
                                                                : change + ", and " + obstacle);
  }
  if (std::string reason = refresh_.find_rebuild_reason(); !reason.empty()) {
    return std::unexpected(std::move(reason));
  }
  if (!describe_table()) {
    return std::unexpected("the columns of its query differ from those of its table");
  }
  return run_maintenance_step(run_.session, [&] {
    return find_affected_keys(run_.session, refresh_, *plan_, table_, mode_ == RefreshMode::Auto);
  });
}

Recomputation TableMaintenance::stage_rows(const AffectedKeys& keys) {
  return run_maintenance_step(run_.session,
                              [&] { return recompute_keys(run_, *plan_, table_, keys); });
}

std::vector<std::string> TableMaintenance::describe_obstacles() {
  if (mode_ == RefreshMode::Full) {
    return {};
  }
  if (const std::string obstacle = prepare_plan(); !obstacle.empty()) {
    return {"any change, because " + obstacle};
  }
  std::set<std::string> sentences;
  for (const maintenance::UntracedTable& untraced : plan_->get_untraced_tables()) {
    sentences.insert(fmt::format("a change to {}, because it passes through {}",
                                 untraced.table->relation.get_label(), untraced.obstacle));
  }
  return {sentences.begin(), sentences.end()};
}

bool TableMaintenance::try_maintain_table() {
  const auto keys = find_keys();
  if (!keys) {
    run_.outcome.refresh_reason = keys.error();
    return false;
  }
  Session& session = run_.session;
  const Recomputation recomputation = stage_rows(*keys);
  RowCounts counts;
  write_with_audit(run_, [&] {
    counts = run_maintenance_step(
        session, [&] { return get_executing_writer().write_rows(session, recomputation.steps); });
  });
  if (!refresh_.record_changes(recomputation.changes)) {
    throw MaintenanceError("an input changed while its keys were recomputed");
  }
  run_.outcome.refresh = RefreshKind::Incremental;
  run_.outcome.message = format_count(recomputation.key_count, "key") + " recomputed";
  run_.outcome.row_counts = counts;
  run_.outcome.rows_affected = counts.inserted;
  return true;
}

}  // namespace drumlin

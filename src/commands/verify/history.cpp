#include "commands/verify/history.h"

#include <fmt/format.h>

#include <array>

#include "adapter/count_cell.h"
#include "commands/verify/row_repair.h"
#include "common/row_values.h"
#include "compiler/translated_settings.h"
#include "materialization/access_policy.h"
#include "materialization/schema_evolution.h"
#include "materialization/snapshot_settings.h"
#include "planner/history_violations.h"
#include "planner/snapshot_config.h"

namespace drumlin {
namespace {

struct ViolationKind {
  std::string_view condition;
  std::string_view description;  ///< Follows `2 keys with`.
};

constexpr std::array violation_kinds{
    ViolationKind{has_multiple_current, "more than one current row"},
    ViolationKind{overlaps_next, "versions that overlap"},
    ViolationKind{ends_before_start, "a version that ends before it starts"},
    ViolationKind{has_duplicate_id, "an id that another version has"},
    ViolationKind{has_duplicate_rows, "exact copies of a row"}};

HistoryCheck prepare_history_check(const Invocation& invocation, Session& session, const Node& node,
                                   const VerifyRequest& request) {
  const Dialect& dialect = session.get_dialect();
  SnapshotHistory history = read_executable_history(session, node);
  history.columns = session.get_columns(history.table);
  history.meta = resolve_meta_columns(history);
  const SnapshotSettings snapshot_settings{.current_time =
                                               dialect.render_timestamp(get_current_time())};
  std::string current_time =
      render_current_time_as(snapshot_settings, dialect, history.meta.valid_to.type);
  const ExpressionInput input{.columns = history.columns};
  return {.history = std::move(history),
          .scope_filter = translate_setting(session, "--where", request.where, {&input, 1}),
          .current_time = std::move(current_time),
          .salt = invocation.id};
}

StagedTable stage_violations(Session& session, const HistoryCheck& check) {
  return session.stage_query(check.history.table, "__dbt_faults",
                             render_violations_query(session.get_dialect(), check));
}

std::vector<std::string> describe_violations(Session& session, const SnapshotHistory& history,
                                             const Relation& violations) {
  std::vector<std::string> lines;
  for (const auto& [condition, description] : violation_kinds) {
    const QueryResult keys = session.execute_sql(render_violating_keys_query(
        session.get_dialect(), history, violations, condition, sample_size));
    if (!keys.rows.empty()) {
      const std::string column =
          condition == has_duplicate_id ? " as its " + history.meta.scd_id.name : "";
      lines.push_back(fmt::format(
          "{} with {}{}:", format_count(read_count_cell(keys.rows.front().back()), "key"),
          description, column));
    }
    for (const List& row : keys.rows) {
      register_row_values(lines.emplace_back("  " + format_key_values(history.key, row)));
    }
  }
  return lines;
}

/// Returns a summary of the repair, and appends the path of the saved rows to
/// `verify_result.details`.
std::string repair_history(NodeRun& run, const SnapshotHistory& history, const Relation& violations,
                           bool should_delete, VerifyResult& verify_result) {
  reject_protected_table(run.session, run.get_config(), history.table, "repair");
  Session& session = run.session;
  Transaction transaction(session);
  const Relation intervals = session
                                 .stage_query(history.table, "__dbt_intervals",
                                              render_repaired_intervals_query(history, violations))
                                 .relation;
  const EvolvedSchema evolution =
      evolve_schema(session, history.table, history.columns, intervals,
                    session.get_columns(intervals), OnSchemaChange::AppendNewColumns);
  RowRepair row_repair(run.scope.project, run.session, run.node,
                       {.table = history.table,
                        .columns = evolution.stored,
                        .fields = get_history_fields(session.get_dialect(), history),
                        .groups = render_violating_groups(history, violations, should_delete)});
  const std::int64_t deleted_count = row_repair.delete_extra_rows();
  const std::int64_t updated_count = row_repair.update_rows(
      plan_interval_repair(session.get_dialect(), history, row_repair.get_target()));
  transaction.commit_transaction();
  run.outcome.notes.append_range(evolution.notes);
  run.outcome.rows_affected = updated_count;
  if (!row_repair.get_saved_rows_message().empty()) {
    verify_result.details.push_back(row_repair.get_saved_rows_message());
  }
  return fmt::format("repaired: {} updated, {} deleted", updated_count, deleted_count);
}

void append_history_advice(Session& session, const SnapshotHistory& history,
                           const Relation& violations, VerifyResult& verify_result) {
  const auto has_violation = [&](std::string_view condition) {
    return !session
                .execute_sql(fmt::format("select 1 from {} where {} limit 1",
                                         violations.render_name(), condition))
                .rows.empty();
  };
  if (has_violation(fmt::format("{} or {}", overlaps_next, ends_before_start))) {
    verify_result.details.emplace_back("--repair ends each version where the next begins.");
  }
  if (has_violation(has_duplicate_id)) {
    verify_result.details.emplace_back(can_generate_ids(history)
                                           ? "--repair assigns new ids to the later versions."
                                           : "A repair cannot generate ids that are not text.");
  }
  if (has_violation(has_duplicate_rows)) {
    verify_result.details.emplace_back("Exact copies are dropped only by --repair --delete.");
  }
}

}  // namespace

VerifyResult verify_history(NodeRun& run, const VerifyRequest& request) {
  Session& session = run.session;
  const HistoryCheck check =
      prepare_history_check(run.get_invocation(), run.session, run.node, request);
  const SnapshotHistory& history = check.history;
  StagedTable violations = stage_violations(session, check);
  if (violations.row_count == 0) {
    return {.summary = request.where.empty() ? "valid" : "valid in the slice"};
  }
  VerifyResult verify_result{.details = describe_violations(session, history, violations.relation)};
  if (request.should_repair) {
    verify_result.summary =
        repair_history(run, history, violations.relation, request.should_delete, verify_result);
    violations = stage_violations(session, check);
  }
  verify_result.error_count = violations.row_count;
  if (violations.row_count > 0) {
    verify_result.summary = fmt::format(
        "{} {}has {}{}", history.table.get_label(), request.should_repair ? "still " : "",
        format_count(violations.row_count, "invalid version"),
        request.should_repair ? " (" + verify_result.summary + ")" : "");
    append_history_advice(session, history, violations.relation, verify_result);
  }
  return verify_result;
}

}  // namespace drumlin

#include "commands/verify/model.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/count_cell.h"
#include "adapter/translation.h"
#include "commands/verify/diff_report.h"
#include "commands/verify/hooks.h"
#include "commands/verify/lineage_cache.h"
#include "commands/verify/rebuild.h"
#include "commands/verify/row_repair.h"
#include "compiler/translated_settings.h"
#include "materialization/access_policy.h"
#include "materialization/change_feed.h"
#include "materialization/phases.h"
#include "sql/parser/parse.h"
#include "state/snapshots.h"

namespace drumlin {
namespace {

std::string join_column_names(const Columns& columns) {
  return join_strings(get_column_names(columns), ", ");
}

class ModelVerifier {
 public:
  ModelVerifier(NodeRun& run, const VerifyRequest& request, const Lineage& lineage)
      : run_(run),
        session_(run.session),
        request_(request),
        settings_(translate_incremental_settings(
            run, read_incremental_settings(run.scope.project, run.session, run.node),
            "select * from " + run.node.relation.render_name())),
        table_(run.node.relation.with_kind(RelationKind::Table)),
        rebuild_(run, settings_),
        stored_(session_.get_columns(table_)),
        volatilities_(get_column_volatilities(rebuild_.get_columns(), lineage)) {}

  VerifyResult verify_table() {
    compare_table();
    if (detect_nondeterministic_columns()) {
      run_.outcome.notes.clear();
      compare_table();
    }
    run_.outcome.notes.append_range(describe_excluded_columns(roles_));
    if (rebuild_.is_self_referencing()) {
      run_.outcome.notes.emplace_back("the query reads its own table even in a rebuild");
    }
    result_.details = format_diff_details(session_, table_diff_);
    if (request_.should_repair && has_repairable_differences()) {
      repair_table();
    }
    summarize_result();
    return std::move(result_);
  }

 private:
  /// Returns the rows of `evaluated` that a full refresh would store.
  StagedTable stage_rebuilt_rows(const StagedTable& evaluated) {
    latest_rows_ = rebuild_.apply_key_rules(evaluated);
    return stage_upserts(session_, settings_.keys, latest_rows_, rebuild_.get_columns());
  }

  void compare_table() {
    roles_ = assign_column_roles(run_.get_config(), settings_, stored_, rebuild_.get_columns(),
                                 volatilities_);
    const ExpressionInput input{.columns = stored_};
    row_filter_ =
        plan_row_filter(translate_setting(session_, "--where", request_.where, {&input, 1}), roles_,
                        stored_, rebuild_.get_columns());
    evaluated_ = rebuild_.evaluate_query("__dbt_rebuild", row_filter_.before_comparison);
    table_diff_ = compare_with_rebuild(run_, roles_, stored_, stage_rebuilt_rows(evaluated_),
                                       rebuild_.get_columns(), row_filter_, request_.should_repair);
  }

  /// Detects the current time or randomness in a view or function outside the project. Most rows
  /// then differ, and a second evaluation identifies the columns. No transaction is open, so
  /// `now()` has advanced. Returns true if any column was marked volatile.
  bool detect_nondeterministic_columns() {
    const std::int64_t unmatched =
        table_diff_.differing_count + std::min(table_diff_.missing_count, table_diff_.extra_count);
    if (unmatched == 0 ||
        (request_.where.empty() && 2 * (table_diff_.differing_count + table_diff_.extra_count) <
                                       session_.count_rows(table_))) {
      return false;
    }
    const std::vector<std::int64_t>& counts = table_diff_.differing_counts_by_field;
    const TableComparison& comparison = table_diff_.comparison;
    const auto is_candidate = [&](const Column& column) {
      for (std::size_t i = 0; i < counts.size(); ++i) {
        if (equals_ignoring_case(comparison.fields[comparison.key_size + i].label, column.name)) {
          return counts[i] > 0;
        }
      }
      return counts.empty() && !roles_.is_excluded(column.name);
    };
    Columns candidates;
    for (std::size_t i = 0; i < volatilities_.size(); ++i) {
      if (is_candidate(rebuild_.get_columns()[i]) && !volatilities_[i].depends_on_row_order) {
        candidates.push_back(rebuild_.get_columns()[i]);
      }
    }
    if (candidates.empty()) {
      return false;
    }
    const StagedTable second_evaluation =
        rebuild_.evaluate_query("__dbt_again", row_filter_.before_comparison, candidates);
    bool found = false;
    for (std::size_t i = 0;
         i < volatilities_.size() && second_evaluation.row_count == evaluated_.row_count; ++i) {
      const Column& column = rebuild_.get_columns()[i];
      if (std::ranges::contains(candidates, column) &&
          is_column_nondeterministic(session_, column, evaluated_.relation,
                                     second_evaluation.relation)) {
        found = volatilities_[i].uses_random = true;
      }
    }
    session_.apply_step(DropRelation{.relation = second_evaluation.relation});
    return found;
  }

  bool has_repairable_differences() const {
    return (roles_.adds_columns && !roles_.unstored.empty()) ||
           (request_.should_delete ? table_diff_.get_total_count()
                                   : table_diff_.missing_count + table_diff_.differing_count -
                                         table_diff_.blocked_count) > 0;
  }

  /// Adds and widens columns as a run would, and returns an assignment for each `incoming` column,
  /// cast to its stored type.
  std::vector<Assignment> evolve_table_schema(const Relation& incoming) {
    reject_lossy_contract_values(run_.session, run_.node, incoming);
    Columns shared_columns = stored_;
    std::erase_if(shared_columns, [&](const Column& column) {
      return find_column(table_diff_.rebuilt_columns, column.name) == nullptr;
    });
    const EvolvedSchema evolution =
        evolve_schema(session_, table_, shared_columns, incoming, table_diff_.rebuilt_columns,
                      settings_.on_schema_change);
    changed_columns_ = evolution.notes;
    stored_ = session_.get_columns(table_);
    std::vector<Assignment> values;
    for (const auto& [column, rebuilt_column] :
         diff_columns(stored_, table_diff_.rebuilt_columns).shared) {
      const std::string value = render_column_list({&rebuilt_column, 1}, batch_alias);
      values.push_back({.column = column,
                        .value = column.type == rebuilt_column.type
                                     ? value
                                     : session_.get_dialect().render_exact_cast(
                                           value, rebuilt_column.type, column.type)});
    }
    return values;
  }

  /// Without a key, a missing row may be the new form of an extra row, even one outside the
  /// `--where` filter.
  void reject_duplicating_repair() {
    if (table_diff_.comparison.has_key || table_diff_.missing_count == 0) {
      return;
    }
    const std::int64_t deleted_count = request_.should_delete ? table_diff_.extra_count : 0;
    std::int64_t extra_count = table_diff_.extra_count;
    if (!request_.where.empty() && extra_count == deleted_count) {
      const StagedTable all_rebuilt_rows =
          stage_rebuilt_rows(rebuild_.evaluate_query("__dbt_rebuild", ""));
      extra_count = compare_with_rebuild(run_, roles_, stored_, all_rebuilt_rows,
                                         rebuild_.get_columns(), {}, false)
                        .extra_count;
      compare_table();  // The unfiltered comparison replaced the staged tables.
    }
    if (extra_count > deleted_count) {
      throw Error(
          fmt::format("repair of {} rejected: it has no unique_key, so inserting {} while "
                      "keeping {} could store both the old and the new form of a changed row",
                      table_.get_label(), format_count(table_diff_.missing_count, "missing row"),
                      format_count(extra_count - deleted_count, "extra row")))
          .with_hint(fmt::format("set unique_key, which identifies rows under any strategy, or "
                                 "remove the extra rows with --repair --delete{}",
                                 request_.where.empty() ? "" : " and no --where"));
    }
  }

  /// Under `keep_latest_by` a run never replaces a stored row with an older one.
  void reject_older_rows(const Relation& incoming) const {
    const std::optional<std::string>& setting = settings_.keys.keep_latest_by;
    const Column* order =
        setting ? find_column(stored_, as_identifier(*setting).value_or(*setting)) : nullptr;
    if (order == nullptr || !table_diff_.comparison.has_key) {
      return;
    }
    const std::int64_t row_count =
        read_count_cell(session_
                            .execute_sql(render_newer_row_count_query(
                                session_.get_dialect(), table_diff_.comparison, incoming, *order))
                            .get_scalar());
    if (row_count > 0) {
      throw Error(fmt::format("repair of {} rejected: it would replace {} with an older change by "
                              "keep_latest_by ({})",
                              table_.get_label(), format_count(row_count, "stored row"),
                              order->name))
          .with_hint(
              "exclude those keys with --where, or accept the older rows with "
              "`drumlin run --full-refresh`");
    }
  }

  /// Nor does a run restore a key that a later change has deleted.
  void reject_deleted_keys(const Relation& incoming) const {
    if (const std::int64_t row_count =
            count_superseded_upserts(session_, table_, settings_.keys, incoming);
        row_count > 0) {
      throw Error(fmt::format("repair of {} rejected: it would restore {} that a later change by "
                              "keep_latest_by ({}) has deleted",
                              table_.get_label(), format_count(row_count, "row"),
                              *settings_.keys.keep_latest_by))
          .with_hint(
              "exclude those keys with --where, or accept the older rows with "
              "`drumlin run --full-refresh`");
    }
  }

  /// Whether a repair must assign `key_column`, because values that are equal under its collation
  /// differ in text.
  bool has_differing_values(const Column& key_column) const {
    const auto values =
        std::span(table_diff_.comparison.fields).subspan(table_diff_.comparison.key_size);
    const auto index = static_cast<std::size_t>(
        std::ranges::find(values, key_column.name, &Field::label) - values.begin());
    return index < table_diff_.differing_counts_by_field.size() &&
           table_diff_.differing_counts_by_field[index] > 0;
  }

  void reject_unsafe_repair() const {
    if (find_snapshot_id_column(run_.scope, session_, table_)) {
      throw Error(fmt::format("{} holds a snapshot's history, which a model may not overwrite",
                              table_.get_label()));
    }
    if (const std::optional<std::string> hook = find_row_changing_hook(run_)) {
      throw Error(fmt::format("repair of {} rejected: a repair runs no hooks, so it could undo the "
                              "effect of {}",
                              table_.get_label(), *hook))
          .with_hint(
              "move that logic into the model's query, or rebuild the table with `drumlin "
              "run --full-refresh`");
    }
    if (const auto parsed = parse_query(run_.outcome.compiled_code.value(),
                                        get_source_dialect(session_.get_dialect()));
        !parsed) {
      throw Error(
          fmt::format(
              "repair of {} rejected: drumlin cannot parse its query ({}), so it could overwrite "
              "a column that records when a row was loaded",
              table_.get_label(), parsed.error().message))
          .with_hint(
              "rewrite that part of the query, or rebuild the table with `drumlin run "
              "--full-refresh`");
    }
    if (rebuild_.is_self_referencing() && request_.should_delete && table_diff_.extra_count > 0) {
      throw Error(
          fmt::format("{} reads its own table even in a rebuild, so its {} may only be those that "
                      "the query skips as loaded",
                      run_.node.name, format_count(table_diff_.extra_count, "extra row")))
          .with_hint("repair without --delete, or read {{ this }} only under is_incremental()");
    }
  }

  /// A timestamp that runs carry over, as in `coalesce(old.created_at, now())`, cannot be
  /// recomputed.
  void preserve_carried_columns() {
    if (roles_.excluded.empty()) {
      return;
    }
    for (const Column& column :
         find_carried_columns(run_.scope, run_.session, run_.node, rebuild_.get_columns())) {
      if (roles_.is_excluded(column.name)) {
        roles_.preserved.push_back(column);
      }
    }
  }

  void repair_table() {
    reject_protected_table(run_.session, run_.get_config(), table_, "repair");
    reject_unsafe_repair();
    reject_duplicating_repair();
    preserve_carried_columns();
    const Dialect& dialect = session_.get_dialect();
    const TableComparison& comparison = table_diff_.comparison;
    Transaction transaction(session_);
    const std::string query =
        render_incoming_rows_query(dialect, comparison, table_diff_.rebuilt_columns,
                                   table_diff_.differences, request_.should_delete);
    const IncomingRows incoming{
        .relation = session_.stage_query(table_, "__dbt_incoming", query).relation,
        .columns = table_diff_.rebuilt_columns};
    reject_older_rows(incoming.relation);
    const std::vector<Assignment> values = evolve_table_schema(incoming.relation);
    reject_deleted_keys(incoming.relation);
    const std::vector<Step> tombstone_steps =
        prepare_tombstone_steps(session_, table_, settings_.keys, latest_rows_.relation);
    std::vector<Assignment> updates = values;
    std::erase_if(updates, [&](const Assignment& update) {
      return (roles_.is_key_column(update.column) && !has_differing_values(update.column)) ||
             find_column(roles_.preserved, update.column.name) != nullptr;
    });
    RowRepair row_repair(
        run_.scope.project, run_.session, run_.node,
        {.table = table_,
         .columns = stored_,
         .fields = comparison.fields,
         .groups = render_surplus_groups(table_diff_.differences, request_.should_delete)});
    row_repair.delete_extra_rows();
    row_repair.update_rows(
        plan_repair_update(dialect, comparison, table_diff_.differences, incoming, updates));
    session_.apply_step(plan_repair_insert(table_, incoming, values));
    for (const Step& step : tombstone_steps) {
      session_.apply_step(step);
    }
    transaction.commit_transaction();
    record_repair(row_repair.get_saved_rows_message());
  }

  void record_repair(const std::string& saved_rows_message) {
    const std::int64_t blocked_count = request_.should_delete ? 0 : table_diff_.blocked_count;
    repaired_ = RowCounts{.inserted = table_diff_.missing_count,
                          .updated = table_diff_.differing_count - blocked_count,
                          .deleted = request_.should_delete ? table_diff_.extra_count : 0};
    table_diff_.missing_count = 0;
    table_diff_.differing_count = blocked_count;
    table_diff_.extra_count -= repaired_->deleted;
    roles_.unstored = roles_.adds_columns ? Columns() : roles_.unstored;
    run_.outcome.rows_affected = repaired_->inserted + repaired_->updated;
    run_.outcome.notes.append_range(changed_columns_);
    if (!saved_rows_message.empty()) {
      result_.details.push_back(saved_rows_message);
    }
    if (!request_.where.empty()) {
      result_.details.emplace_back(
          "If these rows moved the model's watermark, the next run skips older ones outside the "
          "slice.");
    }
  }

  void summarize_result() {
    std::vector<std::string> problems;
    if (table_diff_.get_total_count() > 0) {
      problems.push_back(format_diff_summary(table_diff_));
      append_advice();
    }
    if (!roles_.unstored.empty()) {
      problems.push_back("it lacks the column " + join_column_names(roles_.unstored));
      result_.details.emplace_back(
          roles_.adds_columns
              ? "--repair adds new columns and fills them."
              : "A repair adds columns only under on_schema_change: append_new_columns.");
    }
    if (!roles_.obsolete.empty()) {
      problems.push_back("the query no longer returns the column " +
                         join_column_names(roles_.obsolete));
      result_.details.emplace_back(
          "A repair drops no column. Under on_schema_change: append_new_columns it may stay.");
    }
    result_.error_count =
        table_diff_.get_total_count() + std::ssize(roles_.unstored) + std::ssize(roles_.obsolete);
    result_.equals_rebuild = problems.empty() && request_.where.empty() &&
                             roles_.excluded.empty() && !rebuild_.is_self_referencing();
    const std::string scope = request_.where.empty() ? "" : " in the slice";
    const std::string repair_summary = repaired_ ? "repaired: " + repaired_->to_string() : "";
    if (!problems.empty()) {
      result_.summary = fmt::format("{} {}differs from a rebuild{}: {}{}", table_.get_label(),
                                    repaired_ ? "still " : "", scope, join_strings(problems, "; "),
                                    repaired_ ? " (" + repair_summary + ")" : "");
    } else {
      result_.summary =
          repaired_ ? repair_summary
          : request_.where.empty()
              ? "matches a rebuild, " + format_count(table_diff_.rebuilt_row_count, "row")
              : "matches a rebuild in the slice";
    }
  }

  void append_advice() {
    std::vector<std::string>& lines = result_.details;
    if (const std::optional<std::string> hook = find_row_changing_hook(run_)) {
      lines.push_back(
          fmt::format("Hooks were not run, so the effect of {} shows as a difference, "
                      "and --repair is rejected.",
                      *hook));
      return;
    }
    if (run_.get_config().has_hooks()) {
      lines.emplace_back("The model's hooks were not run, but they change none of its rows.");
    }
    if (!table_diff_.comparison.has_key && table_diff_.extra_count > 0 &&
        table_diff_.missing_count > 0) {
      lines.emplace_back(
          "With no unique_key, a changed row is one missing and one extra row, so "
          "only --repair --delete can repair it.");
      return;
    }
    if (table_diff_.missing_count + table_diff_.differing_count > table_diff_.blocked_count) {
      lines.emplace_back("--repair writes these rows as a rebuild has them.");
    }
    if (table_diff_.extra_count > 0) {
      lines.emplace_back(
          "Extra rows are removed only by --repair --delete, as the source may have dropped them.");
    }
    if (table_diff_.blocked_count > 0) {
      lines.emplace_back("Until then, a key that has extra rows is left as it is.");
    }
  }

  NodeRun& run_;
  Session& session_;
  const VerifyRequest& request_;
  IncrementalSettings settings_;
  Relation table_;
  ModelRebuild rebuild_;
  Columns stored_;
  std::vector<Volatility> volatilities_;
  ColumnRoles roles_;
  ComparisonFilter row_filter_;
  StagedTable evaluated_;
  StagedTable latest_rows_;  ///< `evaluated_` after the key rules, including any deletions.
  TableDiff table_diff_;
  Notes changed_columns_;
  std::optional<RowCounts> repaired_;
  VerifyResult result_;
};

}  // namespace

VerifyResult verify_model(NodeRun& run, const VerifyRequest& request, LineageCache& lineage_cache) {
  return ModelVerifier(run, request, lineage_cache.get_lineage(run.scope, run.session, run.node))
      .verify_table();
}

}  // namespace drumlin

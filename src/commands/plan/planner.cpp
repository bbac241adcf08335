#include "commands/plan/planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/relation_schemas.h"
#include "commands/plan/column_changes.h"
#include "commands/plan/microbatch_preview.h"
#include "commands/plan/query_errors.h"
#include "compiler/compile_node.h"
#include "compiler/template_words.h"
#include "compiler/translated_settings.h"
#include "context/contract.h"
#include "materialization/change_feed.h"
#include "materialization/incremental.h"
#include "materialization/inherited_rows.h"
#include "materialization/observed_state.h"
#include "materialization/phases.h"
#include "materialization/seed.h"
#include "materialization/snapshot.h"
#include "materialization/step_counts.h"
#include "materialization/version_pointer.h"
#include "planner/meta_settings.h"
#include "planner/snapshot_config.h"

namespace drumlin {
namespace {

std::string format_failure_reason(const Error& error) {
  return get_error_cause(error) + (error.hint.empty() ? "" : fmt::format(" ({})", error.hint));
}

/// Predicts the effects of the plan of one model, seed or snapshot. If the node inherits its rows,
/// `run` is of a copy of the node whose relation has those rows.
class RelationPredictor {
 public:
  RelationPredictor(NodeRun& run, NodePrediction& prediction, PlannedRelations& planned_relations,
                    AcceptedConstructs& accepted_constructs, std::span<const Node* const> selected,
                    bool counts_rows)
      : run_(run),
        node_(*prediction.node),
        session_(run.session),
        prediction_(prediction),
        planned_relations_(planned_relations),
        selected_(selected),
        counts_rows_(counts_rows),
        query_(run, planned_relations, accepted_constructs),
        inputs_(query_.get_inputs()) {}

  void predict_effects() {
    try {
      predict_action();
    } catch (const Error& error) {
      if (session_.is_cancelled()) {
        throw;
      }
      explain_failure(error);
    }
    prediction_.notes = get_note_texts(run_.outcome.notes);
    planned_relations_.record_relation(node_, predict_planned_relation());
  }

 private:
  void predict_action() {
    const std::string_view kind = node_.get_materialization();
    BuildRequest request{.materialization = kind,
                         .is_overridden = run_.scope.project.macros.find_materialization(
                                              node_.package, kind) != nullptr};
    const bool is_incremental_model = kind == "incremental" && !request.is_overridden;
    // The action is reported even if a setting is invalid.
    const ParsedSetting<IncrementalSettings> settings = defer_parse_error([&] {
      return is_incremental_model
                 ? read_incremental_settings(run_.scope.project, run_.session, run_.node)
                 : IncrementalSettings();
    });
    if (is_incremental_model && settings.is_valid()) {
      request.incremental_settings = &settings.get_value();
    }
    try {
      plan_from_state(observe_state(run_, request));
    } catch (const Error&) {
      // The action is also reported if the table or the records cannot be read.
      plan_from_state({.materialization = kind,
                       .is_overridden = request.is_overridden,
                       .has_full_refresh_flag = run_.get_invocation().full_refresh,
                       .stored = session_.find_relation(run_.node.relation),
                       .is_incremental = true});
      throw;
    }
    if (const std::optional<Relation> pointer = find_pointer_relation(run_.scope.project, node_)) {
      validate_pointer(run_, *pointer);
      run_.outcome.notes.push_back(
          fmt::format("{} would be a view of this version", pointer->get_label()));
    }
    if (plan_.rejection) {
      throw Error(*plan_.rejection);
    }
    if (plan_.action == Action::Custom) {
      return;
    }
    if (is_incremental_model) {
      predict_incremental(settings.get_value());
    } else if (kind == "snapshot") {
      predict_snapshot();
    } else if (kind == "seed") {
      predict_seed();
    } else {
      predict_replacement(kind);
    }
  }

  void plan_from_state(const ObservedState& state) {
    plan_ = plan_node(node_, run_.get_config(), state);
    prediction_.action = plan_.action;
    prediction_.reason = plan_.reason;
  }

  void predict_seed() {
    if (counts_rows_) {
      prediction_.unknowns.emplace_back("its rows, as they are not counted for a seed");
    }
    const Columns& columns = new_columns_.emplace(describe_seed(run_));
    if (plan_.stored) {
      // Whether the table is kept depends on the file's columns.
      plan_from_state(observe_state(run_, {.materialization = "seed", .seed_columns = &columns}));
      check_dependents(plan_.action == Action::ReloadSeed ? RelationChange::Kind::DeleteRows
                                                          : RelationChange::Kind::Replace,
                       [&] { return columns; });
    }
  }

  void predict_replacement(std::string_view kind) {
    compile_query(plan_.action != Action::Refresh);
    if (plan_.action != Action::Refresh) {
      new_columns_ = describe_and_validate_query();
    }
    if (plan_.action == Action::Rebuild) {
      check_dependents(RelationChange::Kind::Replace, [&] { return new_columns_.value(); });
    }
    if (kind == "table" && try_start_counting()) {
      count_full_build();
    }
  }

  void predict_incremental(const IncrementalSettings& settings) {
    if (settings.strategy == Strategy::Microbatch) {
      predict_batches(settings);
      return;
    }
    compile_query(plan_.action != Action::Incremental);
    compare_columns(settings);
    if (!try_start_counting()) {
      return;
    }
    if (!plan_.extends_table()) {
      count_full_build(translate_settings(settings).keys);
    } else if (can_count_rows(settings)) {
      prediction_.rows = count_batch_changes(run_, settings, query_.render_runnable_sql());
      if (plan_.action == Action::FullLoad && prediction_.rows->inserted == 0) {
        run_.context.set_incremental(true);
        full_query_.reset();
        prediction_.action = Action::Incremental;
        prediction_.reason = "the table is empty, and a full load would return no rows";
        compile_query(false);
        prediction_.rows = count_batch_changes(run_, settings, query_.render_runnable_sql());
      }
    }
  }

  IncrementalSettings translate_settings(const IncrementalSettings& settings) {
    return translate_incremental_settings(run_, settings, query_.render_runnable_sql());
  }

  void predict_batches(const IncrementalSettings& settings) {
    MicrobatchPreview preview(run_, settings, plan_);
    const std::vector<TimeWindow>& windows = preview.get_windows();
    for (const TimeWindow& window : windows) {
      prediction_.batches.push_back(
          {.label = format_batch_label(window.start, preview.get_batch_size()), .window = window});
    }
    if (windows.empty()) {
      return;
    }
    query_.set_sql(preview.compile_batch(windows.back()));
    compare_columns(settings);
    if (!try_start_counting() || (plan_.extends_table() && !can_count_rows(settings))) {
      return;
    }
    RowCounts counts{.deleted =
                         plan_.extends_table() ? 0 : count_replaced_rows(session_, plan_.stored)};
    for (const TimeWindow& window : windows) {
      query_.set_sql(preview.compile_batch(window));
      counts += preview.count_changes(window, query_.render_runnable_sql());
    }
    prediction_.rows = counts;
  }

  void predict_snapshot() {
    compile_query(false);
    const Columns columns = describe_and_validate_query();
    if (plan_.action == Action::Create) {
      new_columns_ = add_meta_columns(columns);
      if (try_start_counting()) {
        count_full_build();
      }
      return;
    }
    ColumnDiff diff = diff_columns(get_stored_columns(), columns);
    diff.removed.clear();  // These include the meta columns, and a snapshot drops no column.
    prediction_.columns = predict_incremental_column_changes(session_.get_dialect(), diff,
                                                             OnSchemaChange::AppendNewColumns);
    if (try_start_counting()) {
      prediction_.rows = count_version_changes(run_, query_.render_runnable_sql());
    }
  }

  /// Returns the columns of a new snapshot table whose query has `columns`.
  Columns add_meta_columns(Columns columns) const {
    const Dialect& dialect = session_.get_dialect();
    const MetaColumns names =
        make_meta_columns(run_.get_config().snapshot.meta_column_names, dialect);
    for (Column& column : predict_snapshot_columns(node_, dialect, columns)) {
      if (column.name == names.scd_id.name || column.name == names.is_deleted.name) {
        column.type = dialect.get_text_type();
      } else if (column.type.name.empty()) {
        column.type = dialect.get_timestamp_type();
      }
      columns.push_back(std::move(column));
    }
    return columns;
  }

  /// Renders the node's query. `is_full_query` means that it selects all rows of the relation.
  void compile_query(bool is_full_query) {
    query_.set_sql(query_.render_sql());
    if (is_full_query) {
      full_query_ = query_.get_sql();
    }
    if (run_.get_invocation().empty) {
      query_.set_sql(render_empty_query(query_.get_sql()));
    }
  }

  const Columns& get_stored_columns() {
    if (stored_schema_ == nullptr) {
      const SchemaPointer listed =
          planned_relations_.find_stored_schema(session_, run_.node.relation);
      stored_schema_ =
          listed != nullptr
              ? listed
              : std::make_shared<const TableSchema>(session_.get_columns(run_.node.relation));
    }
    return stored_schema_->columns;
  }

  /// Runs `sql_header` and records the unknown effects, once. Call it before sending the node's
  /// query to the warehouse.
  void prepare_session() {
    if (std::exchange(is_prepared_, true)) {
      return;
    }
    if (const std::optional<std::string>& header = run_.get_config().sql_header) {
      execute_source_sql(session_, *header, 0);
    }
    if (inputs_.changing != nullptr && inputs_.unbuilt == nullptr) {
      prediction_.unknowns.push_back(
          fmt::format("the effect of what this run writes to {}, which is read as it is stored now",
                      inputs_.changing->name));
    }
    if (counts_rows_ && run_.get_config().has_hooks()) {
      prediction_.unknowns.emplace_back("the effect of its hooks, which are not run");
    }
  }

  /// The columns of the query. Throws if the warehouse or the node's contract rejects it.
  Columns describe_and_validate_query() {
    prepare_session();
    phase_ = PlanningPhase::Describing;
    Columns columns = query_.describe_columns();
    // DuckDB renames a repeated column, and the others fail when they create the relation.
    for (const Column& column : columns) {
      if (!session_.get_dialect().get_capabilities().renames_duplicate_columns &&
          std::ranges::count(columns, column.name, &Column::name) > 1) {
        throw Error(
            fmt::format("the query has more than one column named {}", column.get_quoted_name()));
      }
    }
    if (has_contract(node_)) {
      check_contract(node_, session_, query_.render_runnable_sql());
    }
    return columns;
  }

  /// If row counts are requested and possible, enters the counting phase and returns true.
  bool try_start_counting() {
    if (!counts_rows_) {
      return false;
    }
    if (inputs_.placeholder != nullptr) {
      prediction_.unknowns.push_back(
          fmt::format("its rows, until {} is built", inputs_.placeholder->name));
      return false;
    }
    phase_ = PlanningPhase::Counting;
    return true;
  }

  void check_dependents(RelationChange::Kind kind, std::function<Columns()> get_new_columns) {
    if (plan_.stored) {
      session_.check_dependents({*plan_.stored, kind, std::move(get_new_columns)});
    }
  }

  void compare_columns(const IncrementalSettings& settings) {
    const bool keeps_table = plan_.extends_table();
    const Columns columns = describe_and_validate_query();
    if (settings.keys.delete_when) {
      check_delete_condition(session_, translate_settings(settings).keys, columns);
    }
    if (!keeps_table) {
      new_columns_ = columns;
    }
    if (!plan_.stored) {
      return;
    }
    if (!keeps_table) {
      check_dependents(RelationChange::Kind::Replace, [&] { return new_columns_.value(); });
    }
    const Columns& stored_columns = get_stored_columns();
    const ColumnDiff diff = diff_columns(stored_columns, columns);
    if (keeps_table) {
      reject_old_column_names(node_, diff);
      ColumnDiff checked = diff;
      if (!diff.removed.empty()) {
        checked.allow_missing_columns(
            find_optional_columns(run_.get_config(), settings, stored_columns));
      }
      plan_column_changes(run_.node.relation, checked,
                          settings.on_schema_change);  // Called only because it may throw.
    }
    if (keeps_table && settings.on_schema_change == OnSchemaChange::SyncAllColumns &&
        !diff.removed.empty()) {
      check_dependents(RelationChange::Kind::AlterColumns, [&] {
        Columns columns = stored_columns;
        std::erase_if(columns, [&](const Column& column) {
          return std::ranges::contains(diff.removed, column);
        });
        return columns;
      });
    }
    prediction_.columns = keeps_table ? predict_incremental_column_changes(
                                            session_.get_dialect(), diff, settings.on_schema_change)
                                      : predict_rebuild_column_changes(diff);
  }

  bool can_count_rows(const IncrementalSettings& settings) {
    if (settings.has_macro_override()) {
      prediction_.unknowns.emplace_back("its rows, as only running the project's macro would tell");
    }
    return !settings.has_macro_override();
  }

  /// Stages the rows, as a count alone would let the warehouse skip the expressions that may fail.
  void count_full_build(const KeyRules& keys = {}) {
    StagedTable batch = stage_batch(run_, query_.render_runnable_sql());
    if (!keys.key.empty()) {
      const Columns columns = session_.get_columns(batch.relation);
      validate_keys(run_, keys, batch, columns);
      batch = stage_upserts(session_, keys, batch, columns);
    }
    prediction_.rows = {.inserted = batch.row_count,
                        .deleted = count_replaced_rows(session_, plan_.stored)};
  }

  void explain_failure(const Error& error) {
    has_failed_ = true;
    query_.confirm_reshaped_parents();
    std::optional<std::string> unknown = explain_uncertainty(
        {.run = run_, .query = query_, .selected = selected_, .phase = phase_}, error);
    const std::optional<Error> cause = !unknown ? error
                                       : phase_ == PlanningPhase::Describing
                                           ? query_.find_certain_error()
                                           : std::nullopt;
    if (cause) {
      prediction_.failure_reason = format_failure_reason(*cause);
    } else {
      prediction_.unknowns.push_back(std::move(*unknown));
    }
  }

  /// Returns the columns that the relation will have, or nullopt if they are unchanged or unknown.
  std::optional<Columns> predict_changed_columns() {
    const bool inherits_rows = &run_.node != &node_;
    if (!new_columns_ && prediction_.columns.empty() && !inherits_rows) {
      return std::nullopt;
    }
    // Describing a stored view costs as much as describing its query.
    if (new_columns_ &&
        (!plan_.stored || (plan_.stored->kind == RelationKind::View && !counts_rows_))) {
      return new_columns_;
    }
    const Columns& stored = get_stored_columns();
    Columns columns =
        new_columns_ ? *new_columns_
                     : apply_column_changes(session_.get_dialect(), stored, prediction_.columns);
    return columns == stored && !inherits_rows ? std::nullopt : std::optional(std::move(columns));
  }

  bool may_change_rows() const {
    return !prediction_.rows ||
           prediction_.rows->inserted + prediction_.rows->updated + prediction_.rows->deleted > 0;
  }

  PlannedRelation predict_planned_relation() {
    std::optional<Columns> columns = predict_changed_columns();
    if (inputs_.reshaped != nullptr && query_.may_render_differently()) {
      query_.confirm_reshaped_parents();
    }
    const bool has_unknown_columns =
        (has_failed_ && phase_ != PlanningPhase::Counting) || plan_.action == Action::Custom ||
        (!plan_.stored && !columns) ||
        (inputs_.reshaped != nullptr && query_.may_render_differently());
    if (has_unknown_columns || (inputs_.unbuilt != nullptr && full_query_)) {
      const bool is_inferable = full_query_ && prediction_.failure_reason.empty();
      return {.inputs = {.unbuilt = inputs_.unbuilt != nullptr ? inputs_.unbuilt : &node_},
              .schema = is_inferable ? query_.infer_schema()
                                     : std::make_shared<const TableSchema>(Columns(), true)};
    }
    const SchemaPointer schema =
        columns ? std::make_shared<const TableSchema>(std::move(*columns)) : stored_schema_;
    const bool has_writing_hook =
        counts_rows_ &&
        TemplateWords(run_.scope.project.macros, get_hook_templates(node_, "post-hook"))
            .may_write_rows();
    // A child's connection lacks whatever this node's `sql_header` defines.
    if (counts_rows_ && full_query_ && !has_failed_ &&
        run_.get_config().sql_header.value_or("").empty()) {
      if (auto query = planned_relations_.substitute_parents(*full_query_, inputs_)) {
        PlannedInputs inputs = inputs_;
        inputs.reshaped = columns ? &node_ : inputs.reshaped;
        inputs.changing = has_writing_hook ? &node_ : inputs.changing;
        return {.inputs = std::move(inputs), .schema = schema, .query = std::move(query)};
      }
    }
    if (columns) {
      return {.inputs = {.reshaped = &node_, .placeholder = &node_}, .schema = schema};
    }
    const bool has_row_changes = counts_rows_ && (may_change_rows() || has_writing_hook);
    return {.inputs = {.changing = has_row_changes ? &node_ : inputs_.changing}, .schema = schema};
  }

  NodeRun& run_;
  const Node& node_;
  Session& session_;
  NodePrediction& prediction_;
  PlannedRelations& planned_relations_;
  std::span<const Node* const> selected_;
  bool counts_rows_;
  PlannedQuery query_;
  const PlannedInputs& inputs_;
  NodePlan plan_;
  std::optional<std::string> full_query_;
  std::optional<Columns> new_columns_;  ///< The columns of a replaced relation, if known.
  SchemaPointer stored_schema_;         ///< Null until `get_stored_columns` is called.
  PlanningPhase phase_ = PlanningPhase::Rendering;
  bool has_failed_ = false;
  bool is_prepared_ = false;
};

}  // namespace

RunPlanner::RunPlanner(const RunScope& scope, std::vector<const Node*> nodes, bool counts_rows)
    : scope_(scope),
      nodes_(std::move(nodes)),
      counts_rows_(counts_rows),
      planned_relations_(scope, nodes_) {
  for (const Node* node : nodes_) {
    NodePlan plan =
        node->has_relation() ? NodePlan() : plan_node(*node, node->config.get_parsed(), {});
    predictions_[node] = {.node = node, .action = plan.action, .reason = std::move(plan.reason)};
    if (node->type == ResourceType::Function) {
      planned_relations_.record_relation(*node, {.inputs = {.unbuilt = node}});
    }
  }
}

void RunPlanner::load_fingerprints(Session& session) {
  const std::scoped_lock lock(fingerprints_mutex_);
  if (!fingerprints_) {
    for (StaleTable& table :
         fingerprints_.emplace(scope_, session, nodes_).find_stale_tables(session, nodes_)) {
      NodePrediction& prediction = predictions_.at(table.node);
      prediction.stale = std::move(table);
    }
  }
}

void RunPlanner::predict_node(NodeRun& run) {
  if (!run.node.has_relation()) {
    return;
  }
  load_fingerprints(run.session);
  NodePrediction& prediction = predictions_.at(&run.node);
  const auto predict_effects = [&](NodeRun& node_run) {
    RelationPredictor(node_run, prediction, planned_relations_, accepted_constructs_, nodes_,
                      counts_rows_)
        .predict_effects();
  };
  const ParsedSetting<std::optional<Relation>> inherited = defer_parse_error([&] {
    return preview_inherited_rows(run,
                                  counts_rows_ || run.get_config().incremental.is_microbatch());
  });
  if (inherited.is_valid() && inherited.get_value()) {
    Node inheriting_node = run.node;
    inheriting_node.relation = *inherited.get_value();
    NodeRun inheriting_run(run.scope, inheriting_node, run.session);
    inheriting_run.outcome.notes = run.outcome.notes;
    predict_effects(inheriting_run);
    return;
  }
  predict_effects(run);
  try {
    inherited.get_value();
  } catch (const Error& error) {
    prediction.failure_reason = format_failure_reason(error);
  }
}

std::vector<NodePrediction> RunPlanner::take_predictions() {
  std::vector<NodePrediction> predictions;
  predictions.reserve(nodes_.size());
  for (const Node* node : nodes_) {
    predictions.push_back(std::move(predictions_.at(node)));
  }
  return predictions;
}

}  // namespace drumlin

#include "materialization/microbatch.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/shadow_table.h"
#include "common/log.h"
#include "compiler/compile_node.h"
#include "compiler/compiled_query.h"
#include "compiler/translated_settings.h"
#include "materialization/audit.h"
#include "materialization/batch_context.h"
#include "materialization/lookup_indexes.h"
#include "materialization/materialize.h"
#include "materialization/microbatch_windows.h"
#include "materialization/observed_state.h"
#include "materialization/phases.h"
#include "materialization/stored_keys.h"
#include "sql/expression.h"
#include "state/batch_log.h"

namespace drumlin {
namespace {

/// One run of one microbatch model.
class MicrobatchRunner {
 public:
  MicrobatchRunner(NodeRun& run, const IncrementalSettings& settings)
      : run_(run),
        settings_(settings),
        batching_(run.get_config().incremental.batches.get_value()),
        event_time_(require_event_time(run.get_config())),
        batch_context_(run, batching_.size),
        plan_(prepare_build(run,
                            {.materialization = "incremental", .incremental_settings = &settings})),
        log_(run.session, run.node.relation),
        indexes_(run.session, get_table()),
        are_windows_empty_(!plan_.extends_table() &&
                           run.session.get_protocol().has_exclusive_locks()),
        has_table_(plan_.extends_table()),
        incremental_(plan_.action == Action::Incremental),
        windows_(select_windows(run, plan_, log_)) {}

  void run_batches() {
    if (is_audited() && has_table_) {
      append_audited_batches();
    } else if (is_audited() || (plan_.stored && !has_table_)) {
      load_batches_atomically();
    } else {
      load_batches_separately();
    }
    report_outcome();
  }

 private:
  Relation get_table() const { return run_.node.relation.with_kind(RelationKind::Table); }

  /// Whether the batches fill `shadow_table_`, so that `this` resolves to the new rows for the
  /// model while other sessions still read the old rows.
  bool uses_shadow_table() const {
    return (plan_.stored || is_audited()) && shadow_table_ != nullptr;
  }

  bool is_audited() const { return run_.audit != nullptr && !windows_.empty(); }

  /// Audits the clone that the batches were written to, and copies their windows from it to the
  /// table.
  void publish_windows() {
    Session& session = run_.session;
    audit_batch(run_);
    const StagedTable clone{.relation = shadow_table_->unshadow_table(get_table())};
    const EvolvedSchema evolved = evolve_schema_for_batch(
        run_, get_executing_writer(), settings_, clone, session.get_columns(clone.relation));
    const EventTime event_time =
        resolve_event_time(run_.session, run_.get_config(), evolved.rows, evolved.shared);
    for (const TimeWindow& span : merge_windows(windows_)) {
      const std::string window_condition =
          run_.get_invocation().empty ? "false"
                                      : event_time.render_in_window(session.get_dialect(), span);
      session.apply_step(DeleteRows{.table = get_table(), .condition = window_condition});
      session.apply_step(InsertRows{.table = get_table(),
                                    .columns = evolved.shared,
                                    .query = fmt::format("select {} from {} as audited where {}",
                                                         render_column_list(evolved.shared),
                                                         evolved.rows, window_condition)});
    }
  }

  void publish_shadow_table(bool is_append) {
    if (is_append) {
      publish_windows();
    } else {
      replace_table(run_, plan_.stored,
                    "select * from " + shadow_table_->unshadow_table(get_table()).render_name());
    }
    for (const auto& [window, read_at] : unpublished_) {
      log_.save_entries(window, read_at);
      log_.clear_unsaved_entries();
    }
  }

  std::string format_label(TimeWindow window) const {
    return format_batch_label(window.start, batching_.size);
  }

  CompiledQuery compile_batch(TimeWindow window) { return compile_batch(window, incremental_); }

  CompiledQuery compile_batch(TimeWindow window, bool is_incremental) {
    run_.context.set_incremental(is_incremental);
    batch_context_.enter_batch(window);
    CompiledQuery compiled(run_, format_label(window));
    if (!parent_warnings_ && !run_.get_invocation().empty) {
      parent_warnings_ = batch_context_.find_unreachable_rows(compiled.get_source());
    }
    return compiled;
  }

  /// Call before each batch. Indexes the columns by which batches find the rows that they replace,
  /// if enough batches remain. The last batch runs the post-hooks, which must not see the indexes.
  void update_lookup_indexes(const TimeWindow& window) {
    constexpr std::ptrdiff_t min_batch_count = 16;
    if (window == windows_.back()) {
      indexes_.drop_indexes();
    }
    // The first batch runs the pre-hooks, which may alter the table.
    if (!indexes_.is_supported() || results_.successful.empty() ||
        std::exchange(has_considered_indexes_, true) ||
        windows_.end() - std::ranges::find(windows_, window) < min_batch_count) {
      return;
    }
    const Columns stored = run_.session.get_columns(get_table());
    const auto find_columns = [&](const Key& parts) {
      Columns found;
      for (const KeyPart& part : parts) {
        if (const Column* column =
                find_column(stored, as_identifier(part.source_text).value_or(""))) {
          found.push_back(*column);
        }
      }
      return found;
    };
    const Key event_time_key = {{.source_text = event_time_}};
    indexes_.create_indexes(find_columns(parse_key(run_.get_config().unique_key)),
                            are_windows_empty_ ? Columns() : find_columns(event_time_key));
  }

  /// Returns the row count of the new table.
  std::int64_t create_table_from_batch(PreparedBatch& batch, const KeyRules& keys) {
    validate_keys(run_, keys, batch.staged, batch.columns);
    const std::string query = "select * from " + batch.staged.relation.render_name();
    if (!uses_shadow_table()) {
      return replace_table(run_, plan_.stored, query);
    }
    shadow_table_->create_from_query(get_table(), query);
    return batch.staged.row_count;
  }

  /// Writes one batch in the open transaction.
  RowCounts write_window(TimeWindow window, const CompiledQuery& compiled) {
    Session& session = run_.session;
    const std::string query = render_batch_query(run_, compiled);
    IncrementalSettings settings = translate_incremental_settings(run_, settings_, query);
    const Instant read_at = get_current_time();
    StagedWindow staged = stage_window(run_, window, query);
    max_excluded_row_count_ = std::max(max_excluded_row_count_, staged.excluded_row_count);
    if (staged.batch.staged.row_count == 0 && has_table_ && !incremental_ &&
        !run_.get_invocation().empty) {
      // The first build may be empty by design, with only the incremental query returning rows.
      if (const std::string incremental_query = compile_batch(window, true).translate_query();
          incremental_query != query) {
        staged = stage_window(run_, window, incremental_query);
        max_excluded_row_count_ = std::max(max_excluded_row_count_, staged.excluded_row_count);
      }
    }

    RowCounts counts;
    if (has_table_) {
      settings.strategy = are_windows_empty_ ? Strategy::DeleteInsert : settings.strategy;
      counts = replace_window(run_, get_executing_writer(), settings, std::move(staged), indexes_);
      if (run_.get_invocation().empty) {
        return counts;
      }
    } else {
      counts.inserted = create_table_from_batch(staged.batch, settings.keys);
    }
    if (session.is_temporary(get_table())) {
      unpublished_.emplace_back(window, read_at);
    } else {
      log_.save_entries(window, read_at);
    }
    write_run_file(run_.scope.project, run_.node, session.take_applied_sql(), format_label(window));
    return counts;
  }

  void record_batch_success(TimeWindow window, const RowCounts& counts) {
    if (unpublished_.empty()) {
      log_.clear_unsaved_entries();
    }
    has_table_ = true;
    incremental_ = true;
    counts_ += counts;
    results_.successful.push_back(window);
    log_batch_result(Level::Info, window, "OK", counts.to_string());
  }

  void log_batch_result(Level level, TimeWindow window, std::string_view status,
                        std::string_view detail) const {
    emit_event({.level = level,
                .name = "LogBatchResult",
                .message = fmt::format("Batch {} of {} {} batch {} of {} [{}]",
                                       results_.successful.size() + results_.failed.size(),
                                       windows_.size(), status, format_label(window),
                                       run_.node.relation.get_label(), detail)});
  }

  /// Loads all batches in one transaction, so that a failure preserves the old table.
  void load_batches_atomically() {
    const bool is_append = has_table_;
    const CompiledQuery first_query = compile_batch(windows_.front());
    run_with_hooks(run_, RelationKind::Table, [&] {
      replaced_row_count_ = is_append ? 0 : count_replaced_rows(run_.session, plan_.stored);
      const Notes notes = run_.outcome.notes;
      if (is_append && shadow_table_ != nullptr) {
        shadow_table_->create_as_clone(get_table(), get_table());
      }
      for (const TimeWindow& window : windows_) {
        try {
          if (!is_append) {  // Dropping an index would block readers until the audit has ended.
            update_lookup_indexes(window);
          }
          record_batch_success(
              window, write_window(window, window == windows_.front() ? first_query
                                                                      : compile_batch(window)));
        } catch (Error& error) {
          error.message +=
              fmt::format("\nBatch {} failed, so {}.", format_label(window),
                          is_append ? "no batch was published" : "the table was not rebuilt");
          throw;
        }
        if (is_append && shadow_table_ != nullptr) {
          run_.outcome.notes = notes;  // The new notes describe the clone.
        }
      }
      if (uses_shadow_table()) {
        publish_shadow_table(is_append);
      }
    });
  }

  /// Audits all batches together. If the audit fails, their windows remain pending.
  void append_audited_batches() {
    if (settings_.strategy_override != nullptr && shadow_table_ != nullptr) {
      throw Error("on this warehouse, batches that a project's macro writes cannot be audited")
          .with_hint("set meta: {audit: false} for the model");
    }
    BatchLog original_log = log_;
    const bool was_incremental = incremental_;
    try {
      load_batches_atomically();
    } catch (const Error&) {
      if (run_.audit->is_pending && was_incremental && !run_.get_invocation().empty &&
          !run_.session.is_cancelled() && !run_.session.get_connection().is_disconnected()) {
        original_log.save_entries(std::nullopt, Instant());
      }
      throw;
    }
  }

  /// A batch replaces its window, so after a write conflict only that batch is retried.
  RowCounts load_batch(TimeWindow window) {
    RowCounts counts;
    run_.session.get_protocol().run_with_conflict_retry(
        [&] {
          const CompiledQuery query = compile_batch(window);
          run_phases(run_, RelationKind::Table,
                     {.runs_pre_hooks = results_.successful.empty(),
                      .runs_post_hooks = window == windows_.back()},
                     [&] { counts = write_window(window, query); });
        },
        [&] {
          if (!has_table_) {
            throw WriteConflictError();  // Another run created the table, so the node is retried.
          }
          lock_node_relation(run_.session, run_.node);
        });
    return counts;
  }

  void load_batches_separately() {
    for (const TimeWindow& window : windows_) {
      if (first_failure_ && run_.session.is_cancelled()) {
        results_.failed.push_back(window);
        continue;
      }
      const std::size_t notes_before = run_.outcome.notes.size();
      try {
        update_lookup_indexes(window);
        record_batch_success(window, load_batch(window));
      } catch (Error& error) {
        run_.session.get_protocol().rollback_writes();
        if (run_.session.get_protocol().rolls_back_column_changes()) {
          run_.outcome.notes.resize(notes_before, "");
        }
        locate_in_compiled_sql(run_, run_.session.get_failed_statement(), error);
        results_.failed.push_back(window);
        log_batch_result(Level::Error, window, "ERROR", error.message);
        if (!first_failure_) {
          first_failure_ = std::move(error);
        }
      }
    }
    indexes_.drop_indexes();  // After a cancellation, the last batch has not done that.
    if (incremental_ && results_.successful.empty() && !run_.get_invocation().empty &&
        !run_.session.is_cancelled()) {
      log_.save_entries(std::nullopt, Instant());
    }
  }

  void report_outcome() {
    Outcome& outcome = run_.outcome;
    outcome.notes.append_range(parent_warnings_.value_or(Notes()));
    if (replaced_row_count_ > 0) {
      // The later batches of the refresh may have deleted rows that earlier ones inserted.
      counts_.deleted += replaced_row_count_;
      report_lost_rows(run_.outcome.notes, counts_);
    }
    if (max_excluded_row_count_ > 0) {
      outcome.notes.push_back(
          fmt::format("skipped up to {} per batch, whose {} was outside the batch's window",
                      format_count(max_excluded_row_count_, "row"), event_time_));
    }
    outcome.notes.erase(std::ranges::unique(outcome.notes).begin(), outcome.notes.end());
    outcome.message =
        fmt::format("{}, {}", format_batch_count(results_.successful.size()), counts_.to_string());
    outcome.rows_affected = counts_.inserted;
    outcome.row_counts = counts_;
    if (run_.previous_batches) {
      results_.successful.insert_range(results_.successful.begin(),
                                       run_.previous_batches->successful);
    }
    outcome.batches = results_;
    if (!first_failure_) {
      return;
    }
    if (results_.failed.size() == windows_.size()) {
      throw Error(std::move(*first_failure_));
    }
    outcome.status = Status::PartialSuccess;
    outcome.error_code = first_failure_->code;
    outcome.message += fmt::format("; {} failed, the first being {}", results_.failed.size(),
                                   format_label(results_.failed.front()));
  }

  NodeRun& run_;
  const IncrementalSettings& settings_;
  BatchSettings batching_;
  std::string event_time_;  ///< As configured.
  BatchContext batch_context_;
  NodePlan plan_;
  BatchLog log_;
  LookupIndexes indexes_;
  /// Null if all batches can be written to the stored table in one transaction.
  ShadowTable* shadow_table_ = run_.session.get_protocol().get_shadow_table();
  bool has_considered_indexes_ = false;
  /// True if this run creates the table and holds its lock throughout, so no window has rows to
  /// delete.
  bool are_windows_empty_ = false;
  bool has_table_ =
      false;  ///< True if the next batch is added to a table; false if it creates the table.
  bool incremental_ = false;  ///< The value of `is_incremental()` for the next batch.
  std::vector<TimeWindow> windows_;
  std::vector<std::pair<TimeWindow, Instant>> unpublished_;  ///< Each window with its read time.
  BatchResults results_;
  RowCounts counts_;
  std::int64_t max_excluded_row_count_ = 0;
  std::int64_t replaced_row_count_ = 0;   ///< Of the table that a full refresh replaces.
  std::optional<Notes> parent_warnings_;  ///< Set once the parents have been checked.
  std::optional<Error> first_failure_;
};

}  // namespace

void materialize_microbatch(NodeRun& run, const IncrementalSettings& settings) {
  MicrobatchRunner(run, settings).run_batches();
}

}  // namespace drumlin

#include "commands/backup/restore.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/count_cell.h"
#include "adapter/value_codec.h"
#include "commands/backup/parquet_reader.h"
#include "commands/backup/samples.h"
#include "commands/backup/snapshot_merge.h"
#include "commands/backup/table_records.h"
#include "compiler/translated_settings.h"
#include "materialization/access_policy.h"
#include "materialization/foreign_keys.h"
#include "materialization/materialize.h"
#include "materialization/phases.h"
#include "materialization/schema_evolution.h"
#include "materialization/snapshot_settings.h"
#include "planner/row_groups.h"
#include "planner/snapshot_config.h"
#include "state/restarts.h"
#include "state/snapshots.h"
#include "state/tombstones.h"
#include "testing/key_analysis.h"

namespace drumlin {
namespace {

constexpr std::string_view already_restored_message = "No-op: it holds the backup already";

struct UnmatchedRowCounts {
  std::int64_t stored = 0;
  std::int64_t saved = 0;
};

/// Counts the rows of `table` and of `saved` that the other lacks, comparing their shared columns.
UnmatchedRowCounts compare_rows(const Project& project, Session& session, const Relation& table,
                                const SavedRows& saved) {
  const ValueCodec& codec = project.target.adapter->value_codec;
  const auto render_text = [&](const Column& column) {
    const std::string text =
        codec.render_exact_text(add_union_tags(column.get_quoted_name(), column.type), column.type);
    const DataType& type = column.type;
    return type.is_number() || type.is_date_or_timestamp()
               ? text
               : session.get_dialect().render_binary_collation(text);
  };
  std::vector<std::string> names;
  std::string stored_cells;
  std::string saved_cells;
  for (const auto& [stored, saved_column] :
       diff_columns(session.get_columns(table), saved.columns).shared) {
    names.push_back(fmt::format("c{}", names.size()));
    stored_cells += fmt::format(", {} as {}", render_text(stored), names.back());
    saved_cells += ", " + render_text(saved_column);
  }
  const List counts =
      session
          .execute_sql(fmt::format(
              "select sum(case when n > 0 then n end), sum(case when n < 0 then -n end) from (\n"
              "select sum(side) as n from (select 1 as side{} from {} union all select -1{} from "
              "{}) as sides group by {}) as tallies",
              stored_cells, table.render_name(), saved_cells, saved.relation.render_name(),
              names.empty() ? "side" : join_strings(names, ", ")))
          .rows.at(0);
  return {.stored = read_count_cell(counts[0]), .saved = read_count_cell(counts[1])};
}

void create_restored_table(NodeRun& run, const std::optional<Relation>& existing,
                           const SavedRows& saved) {
  const std::int64_t rows =
      replace_table(run, existing, "select * from " + saved.relation.render_name());
  apply_grants_and_docs(run, RelationKind::Table, existing);
  run.outcome.message = format_count(std::max(rows, run.outcome.rows_affected.value_or(0)), "row");
}

SavedRows stage_saved_table(NodeRun& run, const Backup& backup, const SavedTable& table) {
  return stage_saved_rows(run.scope.project, run.session, run.node.relation, run.outcome.notes,
                          backup, table,
                          get_target_column_names(run.scope.project, run.session, table));
}

/// Returns nullopt if `table` was saved without tombstones. Call it before staging the table's
/// rows, which use the same temporary table.
std::optional<Relation> stage_saved_tombstones(NodeRun& run, const Backup& backup,
                                               const SavedTable& table) {
  if (table.tombstones.empty()) {
    return std::nullopt;
  }
  const SavedRows rows = stage_saved_table(run, backup, table.tombstones.front());
  return run.session
      .stage_query(run.node.relation, "__dbt_tombstones",
                   "select * from " + rows.relation.render_name())
      .relation;
}

void restore_tombstones(NodeRun& run, const std::optional<Relation>& saved) {
  if (saved) {
    replace_tombstones(run.session, run.node.relation, "select * from " + saved->render_name());
  } else {
    drop_tombstones(run.session, run.node.relation);
  }
}

void restore_non_snapshot_table(NodeRun& run, const SavedTable& table, const SavedRows& saved,
                                const std::optional<Relation>& tombstones, bool should_replace) {
  Session& session = run.session;
  const std::optional<Relation> existing =
      find_replaceable_relation(run.scope, run.session, run.node);
  if (existing && existing->kind == RelationKind::Table && !should_replace &&
      session.has_rows(*existing)) {
    const UnmatchedRowCounts unmatched =
        compare_rows(run.scope.project, run.session, *existing, saved);
    const Columns unsaved_columns =
        diff_columns(session.get_columns(*existing), saved.columns).removed;
    if (unmatched.stored > 0 || !unsaved_columns.empty()) {
      throw Error(fmt::format("{} has {} that the backup lacks", existing->get_label(),
                              unsaved_columns.empty()
                                  ? format_count(unmatched.stored, "row")
                                  : "the column " + unsaved_columns.front().name))
          .with_hint("pass --replace to discard the table's current rows");
    }
    if (unmatched.saved == 0 && session.get_columns(*existing).size() == saved.columns.size()) {
      if (!find_tombstone_table(session, run.node.relation)) {
        restore_tombstones(run, tombstones);
      }
      run.outcome.message = already_restored_message;
      return;
    }
  }
  create_restored_table(run, existing, saved);
  restore_tombstones(run, tombstones);
  replay_records(run.session, run.node, table.records);
  record_restored_sample(run.session, run.node.relation, table.sample);
}

/// Restores one snapshot.
class SnapshotRestorer {
 public:
  SnapshotRestorer(NodeRun& run, const Backup& backup, const SavedTable& table,
                   const SavedHistory& saved_history)
      : run_(run),
        session_(run.session),
        table_(table),
        history_(read_executable_history(run.session, run.node)),
        existing_(session_.find_relation(history_.table)) {
    if (existing_ && existing_->kind != RelationKind::Table) {
      throw Error(fmt::format("{} is a {}, and a snapshot needs a table", existing_->get_label(),
                              get_relation_kind_name(existing_->kind)))
          .with_hint("drop it first");
    }
    if (existing_) {
      history_.columns = session_.get_columns(history_.table);
      history_.meta = resolve_meta_columns(history_);
    }
    saved_ = stage_saved_rows(run.scope.project, run.session, run.node.relation, run.outcome.notes,
                              backup, table, resolve_column_names(saved_history));
    apply_snapshot_config(saved_history);
  }

  void restore_snapshot() {
    Transaction transaction(session_);
    if (!existing_) {
      create_restored_table(run_, existing_, saved_);
      record_restored_sample(session_, history_.table, table_.sample);
      history_.columns = saved_.columns;
      history_.meta = resolve_meta_columns(history_);
      record_restore(session_, history_.table, compute_state_token());
    } else if (const std::optional<SnapshotMerge> merge = plan_snapshot_merge()) {
      write_merged_history(*merge);
      record_restored_sample(session_, history_.table, table_.sample);
      record_restore(session_, history_.table, compute_state_token());
    } else {
      run_.outcome.message = already_restored_message;
    }
    if (find_snapshot_id_column(run_.scope, session_, history_.table) !=
        history_.meta.scd_id.name) {
      record_snapshot(session_, history_.table, history_.meta.scd_id.name);
    }
    transaction.commit_transaction();
    write_history_marker(run_.scope.project, history_.table);
  }

 private:
  const SnapshotConfig& get_config() const { return run_.get_config().snapshot; }

  /// Returns the saved column names with the table's letter case, and with the meta column names of
  /// the current config.
  std::vector<std::string> resolve_column_names(const SavedHistory& saved) const {
    std::vector<std::string> names =
        get_target_column_names(run_.scope.project, run_.session, table_);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (const Column* stored = find_column(history_.columns, names[i])) {
        names[i] = stored->name;
      }
      for (const auto role : meta_members) {
        if ((saved.meta.*role).name == table_.columns[i].name) {
          names[i] = (history_.meta.*role).name;
        }
      }
    }
    return names;
  }

  /// Converts the saved rows to the current `dbt_valid_to_current` and `hard_deletes` settings.
  void apply_snapshot_config(const SavedHistory& saved) {
    const bool needs_deleted_column =
        get_config().hard_deletes.get_value() == HardDeletes::NewRecord &&
        find_column(saved_.columns, history_.meta.is_deleted.name) == nullptr;
    if (!needs_deleted_column && !saved.current_end && history_.valid_to_current.empty()) {
      return;
    }
    std::vector<std::string> values;
    for (const Column& column : saved_.columns) {
      values.push_back(column.get_quoted_name());
      if (column.name != history_.meta.valid_to.name) {
        continue;
      }
      const std::string saved_current_end =
          saved.current_end ? session_.get_dialect().render_literal(*saved.current_end) : "null";
      values.back() = fmt::format(
          "case when {0} is null or {0} = cast({1} as {3}) then cast({2} as {3}) else {0} end as "
          "{0}",
          column.get_quoted_name(), saved_current_end,
          history_.valid_to_current.empty() ? "null" : history_.valid_to_current, column.type);
    }
    if (needs_deleted_column) {
      values.push_back(fmt::format("cast('False' as {}) as {}",
                                   session_.get_dialect().get_text_type(),
                                   history_.meta.is_deleted.get_quoted_name()));
    }
    saved_.relation = session_
                          .stage_query(history_.table, "__marked",
                                       fmt::format("select {} from {}", join_strings(values, ", "),
                                                   saved_.relation.render_name()))
                          .relation;
    saved_.columns = session_.get_columns(saved_.relation);
  }

  /// Under the check strategy a row can change while its `updated_at` does not.
  Columns get_checked_columns() const {
    Columns checked;
    if (!get_config().uses_check_strategy() || !get_config().updated_at) {
      return checked;
    }
    const Key check_columns = get_config().check_columns.transform(parse_key).value_or(Key());
    // A star or an expression may refer to any column.
    const bool checks_all = (get_config().check_columns && check_columns.empty()) ||
                            std::ranges::any_of(check_columns, [&](const KeyPart& part) {
                              return !as_identifier(part.source_text) &&
                                     find_column(history_.columns, part.source_text) == nullptr;
                            });
    const MetaColumns& meta = history_.meta;
    const Columns meta_columns = {meta.scd_id, meta.updated_at, meta.valid_from, meta.valid_to,
                                  meta.is_deleted};
    for (const auto& [column, saved] : diff_columns(history_.columns, saved_.columns).shared) {
      const auto matches_column = [&](const KeyPart& part) {
        return equals_ignoring_case(as_identifier(part.source_text).value_or(part.source_text),
                                    column.name);
      };
      if (checks_all ? !std::ranges::contains(meta_columns, column)
                     : std::ranges::any_of(check_columns, matches_column)) {
        checked.push_back(column);
      }
    }
    return checked;
  }

  /// Renders the saved rows with types that are comparable to the table's, without altering the
  /// table.
  std::string render_comparable_rows() const {
    std::vector<std::string> values;
    for (const Column& column : saved_.columns) {
      const Column* stored = find_column(history_.columns, column.name);
      const DataType& from = column.type;
      const DataType& to = stored != nullptr ? stored->type : from;
      const bool is_comparable =
          from.name == to.name ||
          (from.category == to.category && from.category != TypeCategory::Other) ||
          (from.is_number() && to.is_number()) ||
          (from.is_date_or_timestamp() && to.is_date_or_timestamp());
      values.push_back(is_comparable ? column.get_quoted_name()
                                     : fmt::format("{} as {}",
                                                   session_.get_dialect().render_try_cast(
                                                       column.get_quoted_name(), column.type, to),
                                                   column.get_quoted_name()));
    }
    return fmt::format("(select {} from {})", join_strings(values, ", "),
                       saved_.relation.render_name());
  }

  /// Returns a token for this backup and the table's current state. It changes when the snapshot
  /// next writes to the table.
  std::string compute_state_token() const {
    const List counts =
        session_
            .execute_sql(fmt::format("select count(*), count(case when {} then 1 end) from {}",
                                     history_.render_is_current(), history_.table.render_name()))
            .rows.at(0);
    return fmt::format("{} {} {}", table_.sha256, read_count_cell(counts[0]),
                       read_count_cell(counts[1]));
  }

  VersionOverlap count_version_overlap(const SnapshotMerge& merge) const {
    const List counts = session_.execute_sql(render_version_overlap_query(merge)).rows.at(0);
    return {read_count_cell(counts[0]), read_count_cell(counts[1]), read_count_cell(counts[2]),
            read_count_cell(counts[3]), read_count_cell(counts[4]), read_count_cell(counts[5])};
  }

  [[noreturn]] void reject_restore(std::string_view cause) const {
    throw Error(
        fmt::format("{} {}, so nothing is restored over it", history_.table.get_label(), cause))
        .with_hint("to go back to the backup, rename or drop the table first");
  }

  void reject_older_history(const SnapshotMerge& merge) const {
    const QueryResult older =
        session_.execute_sql(render_older_keys_query(session_.get_dialect(), merge) + "\nlimit 1");
    if (!older.rows.empty()) {
      reject_restore(fmt::format("did not start after this backup: it has an older history of {}",
                                 format_key_values(history_.key, older.rows.front())));
    }
  }

  /// Returns nullopt if the table needs no rows from the backup.
  std::optional<SnapshotMerge> plan_snapshot_merge() {
    const HistoryEvent latest = read_latest_history_event(session_, history_.table);
    SnapshotMerge merge{
        .stored = history_,
        .saved = render_comparable_rows(),
        .saved_columns = saved_.columns,
        .checked_columns = get_checked_columns(),
        .uses_run_timestamps = get_config().uses_check_strategy() && !get_config().updated_at,
        .was_restored = !latest.restored_state.empty(),
        .hard_deletes = get_config().hard_deletes.get_value()};
    const VersionOverlap overlap = count_version_overlap(merge);
    const bool has_shared_run = merge.uses_run_timestamps && overlap.shared > 0;
    const bool has_restarted = latest.restarted_at > table_.saved_at && !has_shared_run;
    const bool is_ahead = overlap.only_stored > 0 || overlap.closed_only_in_table > 0;
    const bool is_missing_versions = overlap.only_saved > 0 || overlap.closed_only_in_backup > 0;
    const bool contains_backup =
        !is_missing_versions && diff_columns(history_.columns, saved_.columns).added.empty();
    if (contains_backup && has_restarted) {
      return std::nullopt;
    }
    if (is_ahead && !has_restarted &&
        (!is_missing_versions || has_shared_run || overlap.closed_at_same_time > 0)) {
      if (latest.restored_state == compute_state_token()) {
        return std::nullopt;
      }
      reject_restore("has continued from this backup, and holds newer history");
    }
    if (!is_ahead && contains_backup) {
      if (const std::int64_t rows =
              compare_rows(run_.scope.project, run_.session, history_.table, saved_).stored;
          rows > 0) {
        reject_restore(fmt::format("has the backup's versions, with other values in {}",
                                   format_count(rows, "row")));
      }
      return std::nullopt;
    }
    if (!has_restarted || merge.uses_run_timestamps) {
      reject_older_history(merge);
    }
    merge.is_behind = !is_ahead && (!has_restarted || overlap.shared == 0);
    restarted_at_ = has_restarted ? latest.restarted_at : std::nullopt;
    return merge;
  }

  std::string render_restart_time(const SnapshotMerge& merge) const {
    const Dialect& dialect = session_.get_dialect();
    const Column& start = history_.meta.valid_from;
    if (merge.uses_run_timestamps && !merge.is_behind) {
      const Value first = session_
                              .execute_sql(fmt::format(
                                  "select {} from {}",
                                  run_.scope.project.target.adapter->value_codec.render_exact_text(
                                      fmt::format("min({})", start.get_quoted_name()), start.type),
                                  history_.table.render_name()))
                              .get_scalar();
      return fmt::format("cast({} as {})", dialect.render_literal(first.to_str()), start.type);
    }
    return render_current_time_as(
        {.current_time = dialect.render_timestamp(restarted_at_.value_or(get_current_time()))},
        dialect, start.type);
  }

  EvolvedSchema evolve_table_schema(const Relation& rows, const Columns& columns) {
    EvolvedSchema evolution = evolve_schema(session_, history_.table, history_.columns, rows,
                                            columns, OnSchemaChange::AppendNewColumns);
    run_.outcome.notes.append_range(evolution.notes);
    history_.columns = evolution.stored;
    history_.meta = resolve_meta_columns(history_);
    return evolution;
  }

  void write_merged_history(SnapshotMerge merge) {
    const Dialect& dialect = session_.get_dialect();
    const EvolvedSchema evolution = evolve_table_schema(saved_.relation, saved_.columns);
    merge.stored = history_;
    merge.saved = evolution.rows;
    merge.saved_columns = evolution.shared;
    merge.restart_time = render_restart_time(merge);
    const StagedTable retained_rows = session_.stage_query(
        history_.table, "__survivors", render_retained_rows_query(dialect, merge));
    const StagedTable merged_rows =
        session_.stage_query(history_.table, "__spliced",
                             render_merged_history_query(dialect, merge, retained_rows.relation));
    // The restart time may need a more precise type than the time columns have.
    const EvolvedSchema rows =
        evolve_table_schema(merged_rows.relation, session_.get_columns(merged_rows.relation));
    const std::int64_t previous_row_count =
        session_.write_rows(DeleteRows{.table = history_.table});
    session_.apply_step(
        InsertRows{.table = history_.table,
                   .columns = rows.shared,
                   .query = fmt::format("select {} from {} as spliced",
                                        render_column_list(rows.shared), rows.rows)});
    run_.outcome.message = format_count(merged_rows.row_count, "row");
    if (!merge.is_behind) {
      run_.outcome.notes.push_back(fmt::format("merged {} with the {} of the new history",
                                               format_count(table_.row_count, "saved version"),
                                               previous_row_count));
    }
  }

  NodeRun& run_;
  Session& session_;
  const SavedTable& table_;
  SnapshotHistory history_;
  std::optional<Relation> existing_;
  SavedRows saved_;
  std::optional<Instant> restarted_at_;
};

}  // namespace

void restore_table(NodeRun& run, const Backup& backup, const ChosenGeneration& generation,
                   bool should_replace) {
  const SavedTable& table = *generation.table;
  check_sample_destination(run.scope.project, table, run.node.relation);
  const std::unique_lock foreign_key_lock =
      lock_foreign_key_builds(run.scope, run.session, run.node);
  run_with_conflict_retry(run, [&] {
    if (const std::optional<Relation> existing = run.session.find_relation(run.node.relation);
        existing && existing->kind == RelationKind::Table) {
      reject_protected_table(run.session, run.get_config(), *existing, "restore into");
    }
    if (generation.requires_empty_table && run.session.find_relation(run.node.relation) &&
        run.session.has_rows(run.node.relation)) {
      throw create_origin_error({&table}, get_origin(run.scope.project, run.node.relation));
    }
    run.scope.project.target.adapter->value_codec.prepare_session(run.session);
    run.outcome.rows_affected = table.row_count;
    if (table.history) {
      SnapshotRestorer(run, backup, table, *table.history).restore_snapshot();
      return;
    }
    const std::optional<Relation> tombstones = stage_saved_tombstones(run, backup, table);
    const SavedRows saved = stage_saved_table(run, backup, table);
    Transaction transaction(run.session);
    restore_non_snapshot_table(run, table, saved, tombstones, should_replace);
    transaction.commit_transaction();
  });
  run.outcome.notes.emplace_back(fmt::format(
      "from {} of {} saved at {}",
      table.sample ? fmt::format("a sample ({})", format_sample(*table.sample)) : "the backup",
      format_origin(table.origin), format_iso_timestamp(table.saved_at)));
}

}  // namespace drumlin

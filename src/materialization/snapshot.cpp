#include "materialization/snapshot.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/compile_node.h"
#include "compiler/compiled_query.h"
#include "materialization/audit.h"
#include "materialization/check_columns.h"
#include "materialization/observed_state.h"
#include "materialization/phases.h"
#include "materialization/reuse.h"
#include "materialization/schema_evolution.h"
#include "materialization/snapshot_settings.h"
#include "materialization/source_history.h"
#include "materialization/step_counts.h"
#include "materialization/stored_keys.h"
#include "planner/meta_settings.h"
#include "planner/source_history.h"
#include "sql/expression.h"
#include "state/restarts.h"
#include "state/snapshots.h"

namespace drumlin {
namespace {

struct VersionCounts {
  std::int64_t opened = 0;
  std::int64_t closed = 0;
  std::int64_t revised = 0;  ///< See `StagedVersions::revising`.
};

/// The source's rows, each with the `scd_id` and `updated_at` that its version would have.
struct StagedSource {
  StagedTable batch;
  Columns columns;           ///< The source's columns, then `scd_id` and `updated_at`.
  KeyAnalysis keys;          ///< With `has_history`, of the key of a version.
  bool has_history = false;  ///< `meta.source_history`.
  std::string deferred_id;   ///< See `SnapshotSource`.
  Key check_columns;         ///< The columns that the check strategy compares.
};

/// Returns the `unique_key` parts of `keys`, an analysis of the rows of `source`.
Key get_unique_key(const StagedSource& source, const KeyAnalysis& keys) {
  return {keys.key.begin(), keys.key.end() - (source.has_history ? 1 : 0)};
}

Columns get_data_columns(Columns columns, const MetaColumns& meta) {
  std::erase_if(columns, [&](const Column& column) {
    return equals_ignoring_case(column.name, meta.scd_id.name) ||
           equals_ignoring_case(column.name, meta.updated_at.name);
  });
  return columns;
}

/// Whether `updated_at` is a column of the query that already has the meta column's name.
bool selects_meta_updated_at(const SnapshotSettings& settings, const Columns& columns) {
  const Column* column = find_column(columns, settings.meta.updated_at.name);
  return column != nullptr &&
         column == find_column(columns, as_identifier(settings.updated_at).value_or(""));
}

void check_source_columns(const SnapshotSettings& settings, const Columns& columns) {
  const MetaColumns& meta = settings.meta;
  Columns reserved = {meta.scd_id, meta.valid_from, meta.valid_to};
  if (!selects_meta_updated_at(settings, columns)) {
    reserved.push_back(meta.updated_at);
  }
  if (settings.hard_deletes == HardDeletes::NewRecord) {
    reserved.push_back(meta.is_deleted);
  }
  for (const Column& column : reserved) {
    if (find_column(columns, column.name) != nullptr) {
      throw Error(fmt::format("the query gives a column {}, which the snapshot needs for itself",
                              column.name))
          .with_hint(
              "rename it in the query, or rename the snapshot's in snapshot_meta_column_names");
    }
  }
  render_key_expressions(settings.keys.key, columns);
}

/// Whether `scd_id` can be computed later, for the changed rows only, with the same result. That
/// requires it to be an md5 of values that are neither cast nor recomputed.
bool can_defer_ids(const Project& project, const Node& node, const SnapshotSettings& settings,
                   const Columns& query_columns, const Columns& stored) {
  const auto has_same_stored_type = [&](const Column& column) {
    return std::ranges::contains(stored, column);
  };
  const Column* id = find_column(stored, settings.meta.scd_id.name);
  constexpr int md5_length = 32;
  return id != nullptr && id->type.category == TypeCategory::Text &&
         id->type.length.value_or(md5_length) >= md5_length && !settings.custom_row_changed &&
         project.macros.find_override(node.package, "snapshot_hash_arguments") == nullptr &&
         (settings.updated_at == settings.current_time || as_identifier(settings.updated_at)) &&
         std::ranges::all_of(query_columns, has_same_stored_type);
}

/// `stored` is empty if there is no table yet.
StagedSource stage_source(NodeRun& run, const SnapshotSettings& settings, const std::string& query,
                          const Columns& stored) {
  const Columns query_columns = run.session.describe_query(query);
  check_source_columns(settings, query_columns);
  StagedSource source{.has_history = run.get_config().meta.has_source_history.get_value()};
  if (settings.check_cols) {
    source.check_columns =
        expand_check_columns(run.session, *settings.check_cols, query, query_columns);
  }
  const std::string data = selects_meta_updated_at(settings, query_columns)
                               ? render_column_list(get_data_columns(query_columns, settings.meta))
                               : "*";
  std::string id = settings.scd_id;
  if (can_defer_ids(run.scope.project, run.node, settings, query_columns, stored)) {
    source.deferred_id = std::exchange(
        id, fmt::format("cast(null as {})", find_column(stored, settings.meta.scd_id.name)->type));
  }
  source.batch =
      stage_batch(run, fmt::format("select {}, {} as {}, {} as {} from {} as {}", data, id,
                                   settings.meta.scd_id.get_quoted_name(), settings.updated_at,
                                   settings.meta.updated_at.get_quoted_name(),
                                   parenthesize_query(query), source_alias));
  source.columns = run.session.get_columns(source.batch.relation);
  source.keys = source.has_history
                    ? validate_source_versions(run, settings.keys, settings.meta, source.batch,
                                               source.columns)
                    : validate_keys(run, settings.keys, source.batch, source.columns);
  return source;
}

VersionCounts create_history(NodeRun& run, const SnapshotSettings& settings,
                             const StagedSource& staged) {
  Session& session = run.session;
  const Key key = get_unique_key(staged, staged.keys);
  MetaColumns meta = settings.meta;
  meta.scd_id = *find_column(staged.columns, meta.scd_id.name);
  meta.updated_at = *find_column(staged.columns, meta.updated_at.name);
  const SnapshotSource source{
      .rows = staged.batch.relation.render_name(),
      .data_columns = get_data_columns(staged.columns, meta),
      .hard_deletes = settings.hard_deletes,
      .current_time = render_current_time_as(settings, session.get_dialect(), meta.updated_at.type),
      .ids_may_collide = key.size() > 1 || key.front().nullable || settings.custom_row_changed,
      .has_null_updated_at =
          !session
               .execute_sql(fmt::format("select 1 from {} where {} is null limit 1",
                                        staged.batch.relation.render_name(),
                                        meta.updated_at.get_quoted_name()))
               .rows.empty()};
  const SnapshotHistory history{
      .meta = meta, .key = key, .valid_to_current = settings.valid_to_current};
  return {.opened =
              replace_table(run, std::nullopt,
                            staged.has_history ? render_first_history_query(history, source)
                                               : render_first_versions_query(history, source))};
}

/// Describes the stored snapshot `table`. Throws if it lacks a meta column.
SnapshotHistory describe_history(const Relation& table, Columns columns,
                                 const SnapshotSettings& settings, Key key) {
  SnapshotHistory history{.table = table,
                          .columns = std::move(columns),
                          .meta = settings.meta,
                          .key = std::move(key),
                          .valid_to_current = settings.valid_to_current};
  MetaColumns& meta = history.meta;
  std::vector<std::string> missing;
  for (Column* column :
       {&meta.scd_id, &meta.updated_at, &meta.valid_from, &meta.valid_to, &meta.is_deleted}) {
    if (const Column* stored = find_column(history.columns, column->name)) {
      *column = *stored;
    } else if (column != &meta.is_deleted || settings.hard_deletes == HardDeletes::NewRecord) {
      missing.push_back(column->get_quoted_name());
    }
  }
  if (!missing.empty()) {
    throw Error(fmt::format("Snapshot target is missing configured columns (missing {}) in {}",
                            join_strings(missing, ", "), table.get_label()))
        .with_kind(ErrorKind::Compilation)
        .with_hint("add or rename them in the table, or give the snapshot another name");
  }
  return history;
}

void reject_corrupt_history(Session& session, const Node& node, SnapshotHistory history,
                            const std::string& current_time) {
  const KeyedRows current{
      .from = fmt::format("(select * from {} where {})", history.table.render_name(),
                          history.render_is_current()),
      .columns = history.columns};
  if (analyze_key(session, current, history.key).has_duplicates) {
    throw Error(fmt::format("{} has more than one current row for {}", history.table.get_label(),
                            describe_duplicate_key(session, current, history.key)))
        .with_hint(fmt::format("`drumlin verify --repair --select {}` ends each version where the "
                               "next begins, and with --delete drops exact copies",
                               node.name))
        .with_code(ErrorCode::InvalidHistory);
  }
  if (!history.meta.valid_to.type.is_date_or_timestamp() ||
      !history.meta.valid_from.type.is_date_or_timestamp() ||
      session.execute_sql(render_future_ends_query(history, current_time) + "\nlimit 1")
          .rows.empty()) {
    return;
  }
  for (KeyPart& part : history.key) {
    part.nullable = true;
  }
  const QueryResult unmatched_keys = session.execute_sql(
      render_keys_without_current_row_query(session.get_dialect(), history, current_time) +
      "\nlimit 1");
  if (!unmatched_keys.rows.empty()) {
    throw Error(fmt::format("dbt_valid_to_current was changed or removed: in {}, {} has no current "
                            "row, and its last ends at {}",
                            history.table.get_label(),
                            format_key_values(history.key, unmatched_keys.rows.front()),
                            unmatched_keys.rows.front().back().to_str()))
        .with_hint(
            fmt::format("restore the setting, or update {} of the current rows to the new value",
                        history.meta.valid_to.name))
        .with_code(ErrorCode::InvalidHistory);
  }
}

std::string render_row_changed(const Syntax& syntax, const SnapshotSettings& settings,
                               const SnapshotHistory& history, const Key& check_columns,
                               const Columns& columns, const Columns& added) {
  if (settings.custom_row_changed) {
    return *settings.custom_row_changed;
  }
  if (!settings.check_cols) {
    return render_is_updated_later(history.meta);
  }
  // As in dbt, a newly added check column creates a new version of every row.
  if (std::ranges::any_of(check_columns, [&](const KeyPart& part) {
        return find_column(added, as_identifier(part.source_text).value_or("")) != nullptr;
      })) {
    return "true";
  }
  return render_any_difference(render_qualified_key(syntax, check_columns, columns, history_alias),
                               render_qualified_key(syntax, check_columns, columns, source_alias));
}

/// Throws if `history` has current rows that are not deletion markers.
void reject_closing_all_rows(Session& session, const SnapshotHistory& history) {
  const Column& is_deleted = history.meta.is_deleted;
  const std::int64_t current_count = count_rows_from(
      session,
      fmt::format("{} where {}{}", history.table.render_name(), history.render_is_current(),
                  is_deleted.type.name.empty() ? ""
                                               : fmt::format(" and {} is distinct from 'True'",
                                                             is_deleted.get_quoted_name())));
  if (current_count > 0) {
    throw Error(fmt::format("the snapshot's query returned no rows, so hard_deletes would close "
                            "every current row of {} ({})",
                            history.table.get_label(), format_count(current_count, "row")))
        .with_hint(
            "check that the source has been loaded; if it really is empty, set "
            "meta: {allow_empty: true}")
        .with_code(ErrorCode::EmptyBatch);
  }
}

/// Extends `source.row_changed` to exclude the rows that are older by `order` than their current
/// rows.
void ignore_older_rows(Session& session, Notes& notes, const SnapshotHistory& history,
                       const Column& order, SnapshotSource& source) {
  const std::string is_older = render_is_later(order, history_alias, source_alias);
  const std::string matches = render_key_equality(
      session.get_dialect(), history.key,
      render_qualified_key(session.get_dialect(), history.key, history.columns, history_alias),
      render_qualified_key(session.get_dialect(), history.key, source.data_columns, source_alias));
  report_superseded_rows(
      notes,
      count_rows_from(session,
                      fmt::format("{} as {} join (select * from {} where {}) as {} on {} where {}",
                                  source.rows, source_alias, history.table.render_name(),
                                  history.render_is_current(), history_alias, matches, is_older)),
      order);
  source.row_changed = fmt::format("({}) and not {}", source.row_changed, is_older);
}

/// Returns nullopt if no row has changed.
std::optional<StagedVersions> stage_changes(Session& session, const SnapshotHistory& history,
                                            const SnapshotSource& source) {
  const Dialect& dialect = session.get_dialect();
  const StagedTable changes = session.stage_query(history.table, "__dbt_changes",
                                                  render_changes_query(dialect, history, source));
  if (changes.row_count == 0) {
    return std::nullopt;
  }
  const Relation versions =
      session
          .stage_query(history.table, "__dbt_versions",
                       render_versions_query(dialect, history, source, changes.relation))
          .relation;
  return StagedVersions{.history = history,
                        .versions = versions,
                        .closing = plan_closing_versions(dialect, history, versions),
                        .opening = plan_opening_versions(history, source, versions)};
}

VersionCounts write_versions(Session& session, Notes& notes,
                             const StagedVersions& staged_versions) {
  const auto& [history, versions, closing, opening, revising] = staged_versions;
  // The current time may need a more precise type than the source's timestamps.
  const Columns staged = session.get_columns(versions);
  Columns times;
  for (const Column* column :
       {&history.meta.updated_at, &history.meta.valid_from, &history.meta.valid_to}) {
    times.push_back(*find_column(staged, column->name));
  }
  const EvolvedSchema widened = evolve_schema(session, history.table, history.columns, versions,
                                              times, OnSchemaChange::AppendNewColumns);
  notes.append_range(widened.notes);

  VersionCounts counts;
  if (revising) {
    counts.revised = session.write_rows(*revising);
  }
  if (counts.revised > 0) {
    notes.push_back("revised " + format_count(counts.revised, "stored version"));
  }
  counts.closed = session.write_rows(closing);
  counts.opened = session.write_rows(opening);
  return counts;
}

/// Validates the stored history, evolves its schema through `writer`, and stages the new versions.
std::optional<StagedVersions> stage_versions(NodeRun& run, const TableWriter& writer,
                                             const SnapshotSettings& settings,
                                             const StagedSource& staged, const Columns& stored) {
  Session& session = run.session;
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  SnapshotHistory history =
      describe_history(table, stored, settings, get_unique_key(staged, staged.keys));
  reject_old_column_names(run.node, diff_columns(stored, staged.columns));
  reject_corrupt_history(run.session, run.node, history, settings.current_time);
  const bool allows_empty = run.get_config().meta.allows_empty.get_value();
  if (staged.batch.row_count == 0 && settings.hard_deletes != HardDeletes::Ignore &&
      !allows_empty && !run.get_invocation().empty && !run.get_invocation().sample) {
    reject_closing_all_rows(session, history);
  }

  PreparedBatch batch{.staged = staged.batch, .columns = staged.columns};
  const SchemaEvolution evolution{.table = table,
                                  .stored_columns = history.columns,
                                  .batch = staged.batch.relation,
                                  .batch_columns = staged.columns,
                                  .policy = OnSchemaChange::AppendNewColumns};
  const EvolvedSchema& evolved = batch.evolved = writer.evolve_table(session, evolution);
  run.outcome.notes.append_range(evolved.notes);
  if (run.get_invocation().empty) {
    return std::nullopt;
  }
  const KeyRules rules =
      staged.has_history ? make_version_key_rules(settings.keys, settings.meta) : settings.keys;
  const Key key = get_unique_key(staged, validate_stored_keys(run, rules, staged.keys, batch));
  history = describe_history(writer.get_evolved_table(session, evolution, evolved), evolved.stored,
                             settings, key);

  SnapshotSource source{.rows = evolved.rows,
                        .data_columns = get_data_columns(evolved.shared, history.meta),
                        .hard_deletes = settings.hard_deletes,
                        .infers_deletions = !run.get_invocation().sample,
                        .deferred_id = staged.deferred_id,
                        .current_time = render_current_time_as(settings, session.get_dialect(),
                                                               history.meta.valid_from.type),
                        .has_history = staged.has_history};
  if (source.has_history) {
    return stage_source_versions(run, settings.keys, history, source);
  }
  source.row_changed = render_row_changed(session.get_dialect(), settings, history,
                                          staged.check_columns, evolved.shared, evolved.added);
  if (const std::optional<std::string>& order = settings.keys.keep_latest_by) {
    ignore_older_rows(run.session, run.outcome.notes, history,
                      require_column("meta.keep_latest_by", *order, source.data_columns), source);
  }
  if (source.hard_deletes != HardDeletes::Ignore) {
    if (history.meta.valid_from.type.is_number()) {
      throw Error(
          fmt::format("hard_deletes records a deletion at the current time, but {} is a number",
                      history.meta.valid_from.name))
          .with_hint("make updated_at a timestamp");
    }
    const std::string deletion_id = render_snapshot_hash(
        run.context,
        {render_column_list({&history.meta.scd_id, 1}, history_alias), settings.current_time});
    const ExpressionInput input{.alias = history_alias, .columns = {history.meta.scd_id}};
    source.deletion_id = translate_expression(run.session, deletion_id, {&input, 1});
    if (!source.infers_deletions) {
      run.outcome.notes.emplace_back("skipped hard_deletes, because --sample reads only some rows");
    }
    // A deleted key may have a null part where none of the source's keys has one.
    for (KeyPart& part : history.key) {
      part.nullable = true;
    }
  }
  return stage_changes(run.session, history, source);
}

/// Creates or updates the snapshot's table from the rows of `query`.
VersionCounts write_snapshot(NodeRun& run, const std::string& query) {
  const Relation& table = run.node.relation;
  VersionCounts counts;
  const NodePlan plan = prepare_build(run, {.materialization = "snapshot"});
  const SnapshotSettings settings = read_snapshot_settings(run, query, plan.stored.has_value());
  const Columns stored = plan.stored ? run.session.get_columns(*plan.stored) : Columns();
  const StagedSource staged = stage_source(run, settings, query, stored);
  if (plan.action == Action::UpdateSnapshot) {
    run.outcome.refresh = RefreshKind::Incremental;
    write_with_audit(run, [&] {
      const std::optional<StagedVersions> versions =
          stage_versions(run, get_executing_writer(), settings, staged, stored);
      counts =
          versions ? write_versions(run.session, run.outcome.notes, *versions) : VersionCounts();
    });
  } else {
    const std::optional<Note> restart = check_for_lost_history(run.scope, run.session, table);
    counts = create_history(run, settings, staged);
    if (restart) {
      record_restart(run.session, table);
      run.outcome.notes.push_back(*restart);
    }
  }
  if (find_snapshot_id_column(run.scope, run.session, table) != settings.meta.scd_id.name) {
    record_snapshot(run.session, table, settings.meta.scd_id.name);
  }
  return counts;
}

}  // namespace

RowCounts count_version_changes(NodeRun& run, const std::string& query) {
  const SnapshotSettings settings = read_snapshot_settings(run, query, true);
  const Columns stored = run.session.get_columns(run.node.relation);
  const std::optional<StagedVersions> staged = stage_versions(
      run, get_counting_writer(), settings, stage_source(run, settings, query, stored), stored);
  if (!staged) {
    return {};
  }
  std::vector<Step> steps = {staged->closing, staged->opening};
  if (staged->revising) {
    steps.emplace_back(*staged->revising);
  }
  const RowCounts counts = count_step_changes(run.session, steps);
  return {.inserted = counts.inserted, .updated = counts.updated};
}

void materialize_snapshot(NodeRun& run) {
  const Relation& table = run.node.relation;
  const CompiledQuery compiled(run);
  NodeRefresh refresh(run, get_tracked_query(run, compiled));
  if (!find_snapshot_id_column(run.scope, run.session, table)) {
    refresh.set_obstacle("it has no snapshot record");
  }
  if (try_reuse_relation(run, refresh)) {
    write_history_marker(run.scope.project, table);
    return;
  }

  VersionCounts counts;
  run_with_hooks(run, RelationKind::Table, [&] {
    refresh.record_batch([&] {
      counts = write_snapshot(run, render_batch_query(run, compiled));
      return counts.opened + counts.closed + counts.revised > 0;
    });
  });
  refresh.save_state();
  write_history_marker(run.scope.project, table);
  run.outcome.message = fmt::format("{} opened, {} closed", counts.opened, counts.closed);
  run.outcome.rows_affected = counts.opened + counts.closed;
}

}  // namespace drumlin

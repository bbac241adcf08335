#include "materialization/incremental.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/compile_node.h"
#include "compiler/compiled_query.h"
#include "compiler/python_model.h"
#include "compiler/translated_settings.h"
#include "context/contract.h"
#include "materialization/audit.h"
#include "materialization/change_feed.h"
#include "materialization/microbatch.h"
#include "materialization/observed_state.h"
#include "materialization/phases.h"
#include "materialization/reuse.h"
#include "materialization/stored_keys.h"
#include "materialization/strategy.h"
#include "state/runs.h"
#include "state/tombstones.h"
#include "testing/test_fast_path.h"

namespace drumlin {
namespace {

/// Creates the table from `query`, replacing `existing`.
RowCounts build_full_table(NodeRun& run, const IncrementalSettings& settings,
                           const std::optional<Relation>& existing, const std::string& query) {
  Session& session = run.session;
  RowCounts counts{.deleted = count_replaced_rows(session, existing)};
  if (settings.keys.keep_latest_by || settings.keys.delete_when) {
    StagedTable batch = stage_batch(run, query);
    const Columns columns = session.get_columns(batch.relation);
    report_merge_column_names(run.get_config(), run.outcome.notes, settings, columns);
    check_named_columns(run.get_config(), settings, columns);
    validate_keys(run, settings.keys, batch, columns);
    check_deletions(session, settings.keys, batch.relation, columns);
    counts.inserted =
        replace_table(run, existing,
                      render_clustered_query(run.session, run.get_config(), run.outcome.notes,
                                             render_upserts_query(settings.keys, batch.relation)));
    rebuild_tombstones(session, run.node.relation, settings.keys, batch.relation, columns);
    if (settings.keys.delete_when) {
      report_deletions(run.outcome.notes, batch.row_count - counts.inserted);
    }
  } else {
    // Validating the new table directly avoids copying every row.
    const auto verify = [&](const Relation& built, std::int64_t row_count) {
      const Columns columns = session.get_columns(built);
      report_merge_column_names(run.get_config(), run.outcome.notes, settings, columns);
      check_named_columns(run.get_config(), settings, columns);
      const KeyAnalysis keys =
          check_keys(run, settings.keys,
                     {.from = built.render_name(), .columns = columns, .row_count = row_count});
      if (keys.key.size() == 1 && keys.null_key_count == 0 && !keys.has_duplicates) {
        record_unique_key(run.scope, run.session, run.node, keys.key.front(), columns);
      }
    };
    counts.inserted = replace_table(
        run, existing,
        render_clustered_query(run.session, run.get_config(), run.outcome.notes, query), verify);
    drop_tombstones(session, run.node.relation);
  }
  report_lost_rows(run.outcome.notes, counts);
  return counts;
}

/// Skips the catalog query for an empty batch whose `reported_columns` match the table's, because
/// text lengths cannot matter then.
Columns get_batch_columns(Session& session, const Node& node, const StagedTable& batch,
                          const Columns& reported_columns) {
  if (batch.row_count == 0 && !reported_columns.empty()) {
    const auto is_text = [](const Column& column) {
      return column.type.category == TypeCategory::Text;
    };
    Columns stored = session.get_columns(node.relation);
    if (std::ranges::equal(stored, reported_columns,
                           [&](const Column& stored_column, const Column& batch_column) {
                             return stored_column.name == batch_column.name &&
                                    (stored_column.type == batch_column.type ||
                                     (is_text(stored_column) && is_text(batch_column)));
                           })) {
      return stored;
    }
  }
  return session.get_columns(batch.relation);
}

/// A staged batch, and its columns if staging reported them.
struct StagedQuery {
  StagedTable staged;
  Columns reported_columns;
};

StagedQuery stage_query(NodeRun& run, const std::string& query) {
  if (has_contract(run.node)) {
    check_contract(run.node, run.session, query);
  }
  StagedQuery batch;
  batch.staged = stage_batch(
      run, render_clustered_query(run.session, run.get_config(), run.outcome.notes, query),
      &batch.reported_columns);
  reject_lossy_contract_values(run.session, run.node, batch.staged.relation);
  return batch;
}

/// If `keep_latest_by` is set, removes from `batch` the rows that are older than their stored rows.
void keep_newer_rows(Session& session, const Node& node, Notes& notes,
                     const IncrementalSettings& settings, const Key& key, PreparedBatch& batch) {
  if (!settings.keys.keep_latest_by) {
    return;
  }
  check_named_columns(node.config.get_parsed(), settings, batch.columns);
  if (discard_superseded_rows(session, node, notes, key, *settings.keys.keep_latest_by, batch) >
          0 &&
      settings.strategy == Strategy::Merge &&
      has_clause_for_absent_rows(node.config.get_parsed().incremental.merge)) {
    throw Error(fmt::format("the batch has rows that are older by {} than their stored rows, which "
                            "the merge clause `by: source` would treat as absent",
                            *settings.keys.keep_latest_by))
        .with_hint("make the query return the latest row of each key, or remove that clause");
  }
}

RowCounts write_batch(NodeRun& run, const TableWriter& writer, const IncrementalSettings& settings,
                      bool table_is_empty, PreparedBatch batch, KeyAnalysis keys) {
  batch.evolved = evolve_schema_for_batch(run, writer, settings, batch.staged, batch.columns);
  if (run.get_invocation().empty) {
    return {};
  }
  keys = validate_stored_keys(run, settings.keys, std::move(keys), batch);
  if (!table_is_empty || settings.keys.delete_when) {
    keep_newer_rows(run.session, run.node, run.outcome.notes, settings, keys.key, batch);
  }
  if (settings.strategy == Strategy::InsertOverwrite) {
    apply_stored_collations(run.session, run.node,
                            resolve_partition_key(run.get_config(), batch.evolved.shared), batch);
  }

  KeyRules rules = settings.keys;
  rules.key = keys.key;
  RowCounts counts = apply_deletions(run, writer, rules, batch);

  const BatchWrite write{.table = run.node.relation.with_kind(RelationKind::Table),
                         .source = batch.evolved.rows,
                         .columns = batch.evolved.shared,
                         .key = keys.key,
                         .may_have_duplicate_keys = keys.has_duplicates,
                         .predicates = settings.predicates};
  if (table_is_empty && batch.staged.row_count > 0) {
    run.outcome.notes.emplace_back("the table was empty, so it was loaded in full: " +
                                   format_count(batch.staged.row_count, "row"));
  }
  counts += apply_strategy(
      run, writer, table_is_empty ? IncrementalSettings{.strategy = Strategy::Append} : settings,
      batch.staged, write);
  return counts;
}

RowCounts apply_batch(NodeRun& run, const TableWriter& writer, const IncrementalSettings& settings,
                      bool table_is_empty, const StagedQuery& staged_query) {
  PreparedBatch batch{.staged = staged_query.staged,
                      .columns = get_batch_columns(run.session, run.node, staged_query.staged,
                                                   staged_query.reported_columns)};
  const KeyAnalysis keys = validate_keys(run, settings.keys, batch.staged, batch.columns);
  check_deletions(run.session, settings.keys, batch.staged.relation, batch.columns);
  RowCounts counts;
  write_with_audit(
      run, [&] { counts = write_batch(run, writer, settings, table_is_empty, batch, keys); });
  return counts;
}

/// Records in the open transaction that this invocation wrote the table, which `retry` relies on.
void record_write(const Invocation& invocation, Session& session, const Node& node,
                  const RowCounts& counts, bool is_rebuild) {
  record_run(session, node.relation, invocation, counts, is_rebuild);
}

/// Adds the rows of `query` to the stored table.
RowCounts extend_table(NodeRun& run, const IncrementalSettings& settings, const NodePlan& plan,
                       const std::string& query) {
  const bool is_dry_run = run.get_invocation().empty;
  // A pre-hook may have inserted rows into an empty table, which the batch must then replace by
  // key.
  bool is_full_load = plan.action == Action::FullLoad && !run.session.has_rows(plan.stored.value());
  StagedQuery batch = stage_query(run, query);
  if (batch.staged.row_count == 0 && plan.action == Action::FullLoad && !is_dry_run) {
    // The first build may be empty by design, with only the incremental query returning rows.
    run.context.set_incremental(true);
    is_full_load = false;
    if (const std::string incremental_query = compile_node(run);
        incremental_query != query || is_python_model(run.node)) {
      batch = stage_query(run, incremental_query);
    }
  }
  const RowCounts counts = apply_batch(run, get_executing_writer(), settings, is_full_load, batch);
  // The counts are not sufficient: triggers, rules and strategy macros can write without them.
  if ((batch.staged.row_count > 0 && !is_dry_run) ||
      counts.inserted + counts.updated + counts.deleted > 0) {
    record_write(run.get_invocation(), run.session, run.node, counts, /*is_rebuild=*/false);
  }
  return counts;
}

}  // namespace

RowCounts count_batch_changes(NodeRun& run, const IncrementalSettings& settings,
                              const std::string& query) {
  const IncrementalSettings translated = translate_incremental_settings(run, settings, query);
  return apply_batch(run, get_counting_writer(), translated, !run.context.is_incremental(),
                     stage_query(run, query));
}

void materialize_incremental(NodeRun& run) {
  const IncrementalSettings configured =
      read_incremental_settings(run.scope.project, run.session, run.node);
  if (configured.strategy == Strategy::Microbatch) {
    const bool has_table = run.session.find_relation(run.node.relation).has_value();
    run.outcome.refresh = has_table && !run.context.should_full_refresh() ? RefreshKind::Incremental
                                                                          : RefreshKind::Full;
    materialize_microbatch(run, configured);
    return;
  }
  run.context.is_incremental();  // Caches the value before a pre-hook can change the table.
  const CompiledQuery compiled(run);
  NodeRefresh refresh(run, get_tracked_query(run, compiled));
  if (configured.has_macro_override()) {
    refresh.set_obstacle("it has a custom strategy");
  }
  if (try_reuse_relation(run, refresh)) {
    return;
  }

  RowCounts counts;
  run_with_hooks(run, RelationKind::Table, [&] {
    const std::string query = render_batch_query(run, compiled);
    const IncrementalSettings settings = translate_incremental_settings(run, configured, query);
    const NodePlan plan =
        prepare_build(run, {.materialization = "incremental", .incremental_settings = &settings});
    if (plan.extends_table()) {
      const bool is_full_load = plan.action == Action::FullLoad;
      run.outcome.refresh = is_full_load ? RefreshKind::Full : RefreshKind::Incremental;
      refresh.record_batch([&] {
        counts = extend_table(run, settings, plan, query);
        // A full load may also run the incremental query, which `refresh` has not seen.
        return is_full_load || counts.inserted + counts.updated + counts.deleted > 0;
      });
      return;
    }
    counts = build_full_table(run, settings, plan.stored, query);
    if (counts.inserted + counts.deleted > 0) {
      record_write(run.get_invocation(), run.session, run.node, counts,
                   plan.stored.has_value() || run.context.should_full_refresh());
    }
  });
  refresh.save_state();
  run.outcome.message = counts.to_string();
  run.outcome.row_counts = counts;
  run.outcome.rows_affected = counts.inserted + counts.updated;
}

}  // namespace drumlin

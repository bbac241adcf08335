#include "materialization/overrides.h"

#include <algorithm>

#include "sql/data_type.h"
#include "testing/test_support.h"

namespace drumlin {
namespace {

/// Whether the batch's text type is longer than the stored one. dbt then widens the column under
/// every `on_schema_change`.
bool is_longer_text(const ColumnPair& pair) {
  const DataType& stored = pair.stored.type;
  const DataType& batch = pair.batch.type;
  return stored.category == TypeCategory::Text && batch.category == TypeCategory::Text &&
         stored.length && (!batch.length || *batch.length > *stored.length);
}

void reject_schema_change_overrides(const Project& project, const Node& node, OnSchemaChange policy,
                                    const ColumnDiff& diff) {
  const bool syncs_all_columns = policy == OnSchemaChange::SyncAllColumns;
  const bool alters_columns = syncs_all_columns || policy == OnSchemaChange::AppendNewColumns;
  const bool has_new_type = std::ranges::any_of(diff.shared, has_type_change);
  reject_macro_overrides(project, node, {"process_schema_changes"});
  if (policy != OnSchemaChange::Ignore) {
    reject_macro_overrides(project, node, {"check_for_schema_changes"});
  }
  if (alters_columns && (has_new_type || !diff.added.empty() || !diff.removed.empty())) {
    reject_macro_overrides(project, node, {"sync_column_schemas"});
  }
  if ((alters_columns && !diff.added.empty()) || (syncs_all_columns && !diff.removed.empty())) {
    reject_macro_overrides(project, node, {"alter_relation_add_remove_columns"});
  }
  if ((syncs_all_columns && has_new_type) || std::ranges::any_of(diff.shared, is_longer_text)) {
    reject_macro_overrides(project, node, {"alter_column_type"});
  }
}

}  // namespace

void reject_swap_overrides(NodeRun& run) {
  if (!run.session.get_dialect().get_capabilities().dbt_replaces_by_renaming) {
    return;  // dbt then uses `create or replace`.
  }
  reject_macro_overrides(run.scope.project, run.node,
                         {"make_intermediate_relation", "make_backup_relation"});
  if (run.find_macro_override("rename_relation") == nullptr) {
    return;
  }
  if (run.node.get_materialization() == "incremental") {
    const std::optional<Relation> existing = run.session.find_relation(run.node.relation);
    if (!existing ||
        (existing->kind == RelationKind::Table && !run.context.should_full_refresh())) {
      return;
    }
  }
  reject_macro_overrides(run.scope.project, run.node, {"rename_relation"});
}

void reject_batch_overrides(const Project& project, Session& session, const Node& node,
                            const IncrementalSettings& settings, const ColumnDiff& diff) {
  reject_schema_change_overrides(project, node, settings.on_schema_change, diff);
  if (settings.strategy_override != nullptr || settings.statement_override != nullptr) {
    return;
  }
  const bool lists_columns = session.get_dialect().get_capabilities().dbt_lists_merge_columns ||
                             node.config.get_parsed().incremental.merge.restricts_updated_columns;
  if (settings.strategy == Strategy::Merge && lists_columns) {
    reject_macro_overrides(project, node, {"get_merge_update_columns"});
  } else if (settings.strategy == Strategy::Append) {
    reject_macro_overrides(project, node, {"get_insert_into_sql"});
  }
}

void reject_snapshot_overrides(const Project& project, const Node& node, bool table_exists) {
  if (table_exists) {
    reject_macro_overrides(project, node,
                           {"snapshot_staging_table", "build_snapshot_staging_table",
                            "snapshot_merge_sql", "create_columns", "post_snapshot"});
  } else {
    reject_macro_overrides(project, node, {"build_snapshot_table"});
  }
}

void reject_seed_overrides(NodeRun& run) {
  reject_macro_overrides(run.scope.project, run.node, {"load_csv_rows"});
  if (run.find_macro_override("create_csv_table") == nullptr &&
      run.find_macro_override("reset_csv_table") == nullptr) {
    return;
  }
  const bool table_exists = run.session.find_relation(run.node.relation).has_value();
  if (table_exists) {
    reject_macro_overrides(run.scope.project, run.node, {"reset_csv_table"});
  }
  if (!table_exists || run.context.should_full_refresh()) {
    reject_macro_overrides(run.scope.project, run.node, {"create_csv_table"});
  }
}

}  // namespace drumlin

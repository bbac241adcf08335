#include "materialization/inherited_rows.h"

#include "common/hash.h"
#include "context/template_values.h"
#include "materialization/clone_view.h"
#include "materialization/renames.h"
#include "planner/meta_settings.h"
#include "state/record_transfer.h"
#include "state/records.h"
#include "state/tombstones.h"

namespace drumlin {
namespace {

/// Avoids a catalog query for the nodes that have nothing to inherit.
bool may_inherit_rows(const NodeRun& run) {
  return keeps_stored_rows(run.node.get_materialization()) &&
         (!run.session.get_dialect().get_capabilities().clones_tables ||
          run.get_config().meta.renamed_from.get_value() ||
          !read_renamed_columns(run.node).empty());
}

/// Copies `table` and its tombstones to temporary tables, with `renames` applied.
Relation stage_renamed_table(Session& session, const Relation& table,
                             const std::vector<ColumnRename>& renames, bool needs_all_rows) {
  const std::string query = render_renamed_rows_query(session, table, renames);
  // The name is unique, because a catalog cache may be shared with the sessions of other nodes.
  const std::string suffix = "__dbt_renamed_" + compute_md5_hex(table.render_name()).substr(0, 8);
  Relation staged =
      session.stage_query(table, suffix, needs_all_rows ? query : query + " limit 1").relation;
  if (const std::optional<Relation> tombstones = find_tombstone_table(session, table);
      tombstones && needs_all_rows) {
    session.apply_step(
        CreateTable{.table = get_tombstone_table(session.get_dialect(), staged),
                    .query = render_renamed_rows_query(session, *tombstones, renames),
                    .temporary = true});
  }
  return staged;
}

/// Gives the temporary table `staged` the records of `table`, in a temporary records table.
void stage_records(Session& session, const Relation& table, const Relation& staged) {
  if (!has_records_table(session, table)) {
    return;
  }
  const StagedTable records = session.stage_query(
      table, "__dbt_records", render_renamed_records_query(session, table, staged));
  session.mark_connection_dirty();  // The temporary table may hide the stored records table.
  session.apply_step(CreateTable{.table = get_records_table(session.get_dialect(), staged),
                                 .query = "select * from " + records.relation.render_name(),
                                 .temporary = true});
}

}  // namespace

void inherit_stored_rows(NodeRun& run) {
  if (!may_inherit_rows(run)) {
    return;
  }
  Session& session = run.session;
  WriteProtocol& protocol = session.get_protocol();
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  const std::optional<std::string>& old_name = run.get_config().meta.renamed_from.get_value();
  if (old_name && protocol.has_exclusive_locks()) {
    session.lock_relation(table.with_identifier(*old_name));
  }
  std::optional<Relation> stored = session.find_relation(table);
  if (const std::optional<Relation> source = find_clone_source(run, stored)) {
    copy_clone_source(run, *stored, *source);
    stored = table;
  }
  const std::optional<Relation> old_table = find_renamed_table(run, stored);
  const bool has_table = old_table || (stored && stored->kind == RelationKind::Table);
  const std::vector<ColumnRename> renames =
      has_table ? find_column_renames(run, old_table.value_or(table)) : std::vector<ColumnRename>();
  bool has_dropped_index = false;
  if (old_table) {
    protocol.begin_writes();
    has_dropped_index = rename_table(run, *old_table, stored);
  }
  if (!renames.empty()) {
    protocol.begin_writes();
    has_dropped_index |= rename_columns(run, renames);
  }
  if (has_dropped_index && run.get_config().has_indexes) {
    run.context.call_macro("create_indexes", {.positional = {make_relation_value(table)}});
    run.outcome.notes.emplace_back("created the configured indexes again");
  }
  if (run.get_config().incremental.is_microbatch()) {
    protocol.commit_writes();  // Each batch has its own transaction.
  }
  run.context.set_incremental(std::nullopt);
}

std::optional<Relation> preview_inherited_rows(NodeRun& run, bool needs_all_rows) {
  if (!may_inherit_rows(run)) {
    return std::nullopt;
  }
  const std::optional<Relation> stored = run.session.find_relation(run.node.relation);
  std::optional<Relation> inherited = find_clone_source(run, stored);
  if (std::optional<Relation> old_table = find_renamed_table(run, inherited ? inherited : stored)) {
    inherited = std::move(old_table);
  }
  const std::optional<Relation>& table = inherited ? inherited : stored;
  if (!table || table->kind != RelationKind::Table) {
    return std::nullopt;
  }
  const std::vector<ColumnRename> renames = find_column_renames(run, *table);
  if (renames.empty()) {
    return inherited;
  }
  Relation staged = stage_renamed_table(run.session, *table, renames, needs_all_rows);
  if (run.get_config().incremental.is_microbatch()) {
    stage_records(run.session, *table, staged);
  }
  return staged;
}

}  // namespace drumlin

#include "materialization/renames.h"

#include <fmt/format.h>

#include <algorithm>

#include "planner/meta_settings.h"
#include "planner/snapshot_config.h"
#include "state/record_transfer.h"
#include "state/records.h"
#include "state/snapshots.h"
#include "state/tombstones.h"

namespace drumlin {
namespace {

bool is_table(const std::optional<Relation>& relation) {
  return relation && relation->kind == RelationKind::Table;
}

Error make_rename_error(std::string message, std::string hint) {
  return Error(std::move(message)).with_hint(std::move(hint)).with_code(ErrorCode::RenameConflict);
}

/// Throws if another node builds or reads `old_table` as its own, or is also renamed from it. A
/// view may keep the old name for compatibility.
void reject_competing_nodes(const NodeRun& run, const Relation& old_table) {
  const auto is_old_table = [&](const Relation& relation) {
    return equals_ignoring_case(relation.database, old_table.database) &&
           equals_ignoring_case(relation.get_label(), old_table.get_label());
  };
  for (const Node& node : run.scope.manifest.get_nodes()) {
    if (node.unique_id == run.node.unique_id ||
        !(node.has_relation() || node.type == ResourceType::Source) ||
        node.get_materialization() == "view") {
      continue;
    }
    const Value& old_name = node.config.get_value("meta")["renamed_from"];
    if (is_old_table(node.relation) ||
        (old_name.is_string() && is_old_table(node.relation.with_identifier(old_name.to_str())))) {
      throw make_rename_error(
          fmt::format("meta.renamed_from names {}, which {} also uses", old_table.get_label(),
                      node.unique_id),
          "a table can have only one successor; remove the other node, or this setting");
    }
  }
}

/// Throws unless `old_table` is a snapshot's table exactly if the node is a snapshot.
void reject_other_resource_type(NodeRun& run, const Relation& old_table) {
  Session& session = run.session;
  const std::optional<std::string> id_column =
      find_snapshot_id_column(run.scope, session, old_table);
  const bool has_history = id_column && is_snapshot_table(session, old_table, *id_column);
  if (run.node.type != ResourceType::Snapshot) {
    if (has_history) {
      throw make_protected_history_error(run.node, old_table);
    }
    return;
  }
  const MetaColumns meta =
      make_meta_columns(run.get_config().snapshot.meta_column_names, session.get_dialect());
  if (!has_history && !is_snapshot_table(session, old_table, meta.scd_id.name)) {
    throw make_rename_error(
        fmt::format("meta.renamed_from names {}, which is not a snapshot: it has no column {}",
                    old_table.get_label(), meta.scd_id.name),
        "name the snapshot's previous table");
  }
}

bool has_values(Session& session, const Relation& table, const Column& column) {
  return !session
              .execute_sql(fmt::format("select 1 from {0} where {1} is distinct from null limit 1",
                                       table.render_name(), column.get_quoted_name()))
              .rows.empty();
}

/// Calls `change`, which renames `table` or its columns. Returns true if that dropped an index.
bool change_indexed_table(NodeRun& run, const Relation& table,
                          const std::function<void()>& change) {
  const std::vector<std::string> dropped_indexes =
      run.session.get_warehouse().run_without_indexes(run.session, table, change);
  for (const std::string& columns : dropped_indexes) {
    run.outcome.notes.push_back("dropped the index on " + columns);
  }
  return !dropped_indexes.empty();
}

}  // namespace

std::optional<Relation> find_renamed_table(NodeRun& run, const std::optional<Relation>& stored) {
  const std::optional<std::string>& old_name = run.get_config().meta.renamed_from.get_value();
  if (!old_name) {
    return std::nullopt;
  }
  if (old_name->contains('.')) {
    throw Error(
        fmt::format("meta.renamed_from must be an unqualified table name, not '{}'", *old_name))
        .with_hint("a rename stays within a schema; move the table to this schema first");
  }
  Session& session = run.session;
  const Dialect& dialect = session.get_dialect();
  const Relation& table = run.node.relation;
  Relation old_table = table.with_identifier(*old_name).with_kind(RelationKind::Table);
  if (get_recorded_table_name(dialect, old_table) == get_recorded_table_name(dialect, table)) {
    return std::nullopt;
  }
  if (!is_table(session.find_relation(old_table))) {
    if (!stored) {
      run.outcome.notes.push_back(fmt::format(
          "meta.renamed_from names {}, which is not a stored table, so no rows are carried over",
          old_table.get_label()));
    }
    return std::nullopt;
  }
  if (is_table(stored) && !session.has_rows(old_table)) {
    return std::nullopt;
  }
  if (is_table(stored) && session.has_rows(*stored)) {
    throw make_rename_error(
        fmt::format("{} is renamed from {}, but both have rows", table.get_label(),
                    old_table.get_label()),
        "drop the table whose rows are not needed, or remove meta.renamed_from to keep both");
  }
  reject_competing_nodes(run, old_table);
  reject_other_resource_type(run, old_table);
  run.outcome.notes.push_back("renamed the table from " + old_table.get_label());
  return old_table;
}

std::vector<ColumnRename> find_column_renames(NodeRun& run, const Relation& table) {
  const std::vector<RenamedColumn> settings = read_renamed_columns(run.node);
  if (settings.empty() ||
      (run.node.type == ResourceType::Model && run.context.should_full_refresh())) {
    return {};
  }
  Session& session = run.session;
  const Dialect& dialect = session.get_dialect();
  const Columns columns = session.get_columns(table);
  std::vector<ColumnRename> renames;
  for (const RenamedColumn& setting : settings) {
    const Column* from = find_column(columns, setting.old_name);
    const Column* existing = find_column(columns, setting.new_name);
    if (from == nullptr || from == existing ||
        (existing != nullptr && !has_values(session, table, *from))) {
      continue;
    }
    if (existing != nullptr && has_values(session, table, *existing)) {
      throw make_rename_error(
          fmt::format("column {} of {} is renamed from {}, but both have values", existing->name,
                      table.get_label(), from->name),
          "drop the column whose values are not needed, or remove renamed_from to keep both");
    }
    const std::string name = existing != nullptr ? existing->name
                             : setting.is_quoted ? setting.new_name
                                                 : dialect.fold_identifier(setting.new_name);
    renames.push_back({.from = *from,
                       .to = dialect.make_column(name, from->type),
                       .replaces_column = existing != nullptr});
    run.outcome.notes.push_back(fmt::format("renamed column {} to {}", from->name, name));
  }
  return renames;
}

/// Without transactional DDL, renaming the table is the commit point: the state is copied to the
/// new name before it, and removed from the old name after it.
bool rename_table(NodeRun& run, const Relation& old_table, const std::optional<Relation>& stored) {
  Session& session = run.session;
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  const auto rename = [&] {
    if (stored) {
      session.apply_step(DropRelation{.relation = *stored});
    }
    session.apply_step(RenameRelation{.from = old_table, .to = table});
  };
  bool has_dropped_index = false;
  session.get_protocol().run_with_conflict_check(ConflictCheck::Required, [&] {
    copy_records(session, old_table, table);
    copy_tombstones(session, old_table, table);
    has_dropped_index = change_indexed_table(
        run, old_table, [&] { stored ? session.preserve_dependents(*stored, rename) : rename(); });
    drop_tombstones(session, old_table);
    delete_records(session, old_table);
  });
  return has_dropped_index;
}

/// The tombstones are renamed first, so that an interrupted rename is repeated.
bool rename_columns(NodeRun& run, const std::vector<ColumnRename>& renames) {
  Session& session = run.session;
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  const std::optional<Relation> tombstones = find_tombstone_table(session, table);
  const Columns tombstone_columns = tombstones ? session.get_columns(*tombstones) : Columns();
  const auto rename = [&] {
    for (const auto& [from, to, replaces_column] : renames) {
      if (const Column* column = find_column(tombstone_columns, from.name)) {
        session.apply_step(RenameColumn{.table = *tombstones, .from = *column, .to = to});
      }
      if (replaces_column) {
        session.apply_step(DropColumn{.table = table, .column = to});
      }
      session.apply_step(RenameColumn{.table = table, .from = from, .to = to});
    }
  };
  bool has_dropped_index = false;
  session.get_protocol().run_with_conflict_check(ConflictCheck::Required, [&] {
    has_dropped_index = change_indexed_table(run, table, rename);
  });
  return has_dropped_index;
}

std::string render_renamed_rows_query(Session& session, const Relation& table,
                                      const std::vector<ColumnRename>& renames) {
  std::vector<std::string> values;
  for (const Column& column : session.get_columns(table)) {
    const auto rename = std::ranges::find(
        renames, column.name, [](const ColumnRename& entry) { return entry.from.name; });
    if (rename != renames.end()) {
      values.push_back(
          fmt::format("{} as {}", column.get_quoted_name(), rename->to.get_quoted_name()));
    } else if (!std::ranges::contains(renames, column.name,
                                      [](const ColumnRename& entry) { return entry.to.name; })) {
      values.push_back(column.get_quoted_name());
    }
  }
  return fmt::format("select {} from {}", join_strings(values, ", "), table.render_name());
}

}  // namespace drumlin

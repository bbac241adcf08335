#include "materialization/stored_keys.h"

#include <fmt/format.h>

#include <algorithm>

namespace drumlin {
namespace {

bool has_collation(Session& session, const Relation& table, const Columns& columns) {
  const std::string probe = session.get_dialect().render_collation_probe(table, columns);
  return probe.empty() ? std::ranges::any_of(columns,
                                             [](const Column& column) {
                                               return column.type.name.contains(" COLLATE ");
                                             })
                       : !session.execute_sql(probe).rows.empty();
}

/// The columns of `batch.evolved.rows`: the shared columns, and those that the table does not
/// store.
Columns get_converted_columns(const PreparedBatch& batch) {
  Columns columns = batch.evolved.shared;
  columns.append_range(diff_columns(batch.evolved.stored, batch.columns).added);
  return columns;
}

void replace_staged_rows(PreparedBatch& batch, StagedTable staged) {
  batch.columns = get_converted_columns(batch);
  batch.evolved.rows = staged.relation.render_name();
  batch.staged = std::move(staged);
}

}  // namespace

bool apply_stored_collations(Session& session, const Node& node, const Key& key,
                             PreparedBatch& batch) {
  if (key.empty() || batch.staged.row_count == 0) {
    return false;
  }
  const Relation& table = node.relation;
  Columns stored_key = find_key_columns(key, batch.evolved.shared);
  std::erase_if(stored_key, [&](const Column& column) {
    return find_column(batch.evolved.added, column.name) != nullptr;
  });
  if (!has_collation(session, table, stored_key) &&
      !has_collation(session, batch.staged.relation, find_key_columns(key, batch.columns))) {
    return false;
  }
  // A table that is created from a query keeps the collations of the selected columns.
  const Columns columns = get_converted_columns(batch);
  std::vector<std::string> values;
  for (const Column& column : columns) {
    const bool is_key = std::ranges::contains(stored_key, column);
    values.push_back(render_column_list({&column, 1}, is_key ? stored_alias : batch_alias));
  }
  StagedTable staged{.relation =
                         session.get_dialect().make_temporary_relation(table, "__dbt_collated")};
  session.apply_step(CreateTable{
      .table = staged.relation,
      .query =
          fmt::format("select {} from {} as {}, {} as {} where false", join_strings(values, ", "),
                      table.render_name(), stored_alias, batch.evolved.rows, batch_alias),
      .temporary = true,
      .replace = true});
  staged.row_count = session.write_rows(
      InsertRows{.table = staged.relation,
                 .columns = columns,
                 .query = fmt::format("select {} from {} as batch", render_column_list(columns),
                                      batch.evolved.rows)});
  replace_staged_rows(batch, std::move(staged));
  return true;
}

KeyAnalysis validate_stored_keys(NodeRun& run, const KeyRules& rules, KeyAnalysis analysis,
                                 PreparedBatch& batch) {
  const bool was_restaged = apply_stored_collations(run.session, run.node, rules.key, batch);
  if (analysis.has_duplicates) {
    return analysis;
  }
  if (was_restaged) {
    analysis = validate_keys(run, rules, batch.staged, batch.columns);
    batch.evolved.rows = batch.staged.relation.render_name();
  } else if (batch.evolved.rows != batch.staged.relation.render_name()) {
    // Two text representations of one date are distinct keys as text, but equal in the stored type.
    analysis = check_keys(run, rules, batch.get_keyed_rows());
  }
  return analysis;
}

std::string render_is_later(const Column& order, std::string_view stored,
                            std::string_view incoming) {
  return fmt::format("({0} is not null and ({1} is null or {0} > {1}))",
                     render_column_list({&order, 1}, stored),
                     render_column_list({&order, 1}, incoming));
}

void report_superseded_rows(Notes& notes, std::int64_t row_count, const Column& order) {
  if (row_count > 0) {
    notes.emplace_back(fmt::format("skipped {} older by {} than the stored row of its key",
                                   format_count(row_count, "row"), order.name));
  }
}

std::int64_t discard_superseded_rows(Session& session, const Node& node, Notes& notes,
                                     const Key& key, const std::string& order_name,
                                     PreparedBatch& batch, std::string_view stored_filter) {
  const Columns& shared = batch.evolved.shared;
  const Column* order =
      find_column(shared, require_column("meta.keep_latest_by", order_name, batch.columns).name);
  if (order == nullptr) {
    throw Error(fmt::format("meta.keep_latest_by names {}, which {} does not store", order_name,
                            node.relation.get_label()))
        .with_hint("set on_schema_change to append_new_columns, or rebuild with --full-refresh");
  }
  if (batch.staged.row_count == 0 || find_column(batch.evolved.added, order->name) != nullptr) {
    return 0;
  }
  // An outer join, as Snowflake rejects a correlated subquery with an inequality.
  const std::string query = fmt::format(
      "select {0}.* from {1} as {0}\nleft join (select * from {2} where {3}) as {4} on {5} and "
      "{6}\n"
      "where {7} is null",
      batch_alias, batch.evolved.rows, node.relation.render_name(), stored_filter, stored_alias,
      render_key_equality(session.get_dialect(), key,
                          render_qualified_key(session.get_dialect(), key, shared, batch_alias),
                          render_qualified_key(session.get_dialect(), key, shared, stored_alias)),
      render_is_later(*order, stored_alias, batch_alias),
      render_column_list({order, 1}, stored_alias));
  StagedTable newer = session.stage_query(node.relation, "__dbt_newer", query);
  const std::int64_t discarded_count = batch.staged.row_count - newer.row_count;
  report_superseded_rows(notes, discarded_count, *order);
  replace_staged_rows(batch, std::move(newer));
  return discarded_count;
}

}  // namespace drumlin

#include "materialization/change_feed.h"

#include <fmt/format.h>

#include <algorithm>

#include "materialization/step_counts.h"
#include "planner/strategies.h"
#include "sql/expression.h"
#include "state/tombstones.h"

namespace drumlin {
namespace {

bool needs_tombstones(const KeyRules& rules) { return rules.delete_when && rules.keep_latest_by; }

/// Never null: a row whose condition is null is an upsert.
std::string render_is_deletion(const KeyRules& rules) {
  return fmt::format("(case when {} then true else false end)",
                     parenthesize_query(rules.delete_when.value()));
}

Key make_nullable(Key key) {
  for (KeyPart& part : key) {
    part.nullable = true;
  }
  return key;
}

/// The tombstones of one model. Conditions name a tombstone `stored_alias`, and a row of the feed
/// `batch_alias`.
class TombstoneTable {
 public:
  /// `model_columns` include the columns of the key and of `keep_latest_by`.
  TombstoneTable(Session& session, const Relation& model_table, const KeyRules& rules,
                 const Columns& model_columns)
      : session_(session),
        model_table_(model_table),
        table_(get_tombstone_table(session.get_dialect(), model_table)),
        key_(rules.key),
        order_(require_column("meta.keep_latest_by", rules.keep_latest_by.value(), model_columns)),
        columns_(find_key_columns(key_, model_columns)) {
    if (!std::ranges::contains(columns_, order_)) {
      columns_.push_back(order_);
    }
  }

  std::string render_select_list() const { return render_column_list(columns_); }

  /// Returns whether the table exists and has the expected columns. Throws if it has tombstones
  /// with other columns.
  bool load_columns() {
    if (!session_.find_relation(table_)) {
      return false;
    }
    stored_columns_ = session_.get_columns(table_);
    const ColumnDiff diff = diff_columns(stored_columns_, columns_);
    if (diff.added.empty() && diff.removed.empty()) {
      return true;
    }
    if (session_.has_rows(table_)) {
      throw make_mismatch_error(
          fmt::format("have the columns {}, but unique_key and keep_latest_by now use {}",
                      join_strings(get_column_names(stored_columns_), ", "),
                      join_strings(get_column_names(columns_), ", ")));
    }
    stored_columns_.clear();
    return false;
  }

  /// Creates the table, or converts it to the model's column types. Call `load_columns` first.
  void prepare_table() {
    if (stored_columns_.empty()) {
      replace_rows(fmt::format("select {} from {} where false", render_select_list(),
                               model_table_.render_name()));
      return;
    }
    const std::vector<ColumnPair> pairs = diff_columns(stored_columns_, columns_).shared;
    if (std::ranges::all_of(
            pairs, [](const ColumnPair& pair) { return pair.stored.type == pair.batch.type; })) {
      return;
    }
    std::vector<std::string> values;
    values.reserve(pairs.size());
    for (const ColumnPair& pair : pairs) {
      values.push_back(render_converted_column(pair));
    }
    const StagedTable converted = session_.stage_query(
        model_table_, "__dbt_tombstones",
        fmt::format("select {} from {}", join_strings(values, ", "), table_.render_name()));
    replace_rows("select * from " + converted.relation.render_name());
  }

  /// Selects the rows of `rows` for which no tombstone has their key and satisfies `condition`.
  std::string render_anti_join(const std::string& rows, const std::string& condition) const {
    return HelperNames(columns_).format_sql_template(
        "select {0}.* from {1} as {0}\nleft join (select *, true as _drumlin_found from {2}) as "
        "{3} "
        "on {4} and {5}\nwhere {3}._drumlin_found is null",
        batch_alias, rows, table_.render_name(), stored_alias, render_key_match(), condition);
  }

  /// The condition that the feed's row is later than the tombstone.
  std::string render_is_row_later() const {
    return render_is_later(order_, batch_alias, stored_alias);
  }

  /// Returns the steps that keep the later of each key's tombstone and its row in `deletions`.
  std::vector<Step> plan_recording(const std::string& deletions) const {
    return {
        DeleteMatches{
            .table = table_,
            .alias = stored_alias,
            .source = deletions,
            .condition = fmt::format("{} and {}", render_key_match(), render_is_row_later())},
        InsertRows{.table = table_,
                   .columns = columns_,
                   .query = fmt::format("select {} from ({}) as unrecorded", render_select_list(),
                                        render_anti_join(deletions, "true"))}};
  }

 private:
  std::string render_key_match() const {
    const Dialect& dialect = session_.get_dialect();
    return render_key_equality(dialect, key_,
                               render_qualified_key(dialect, key_, columns_, batch_alias),
                               render_qualified_key(dialect, key_, columns_, stored_alias));
  }

  std::string render_converted_column(const ColumnPair& pair) const {
    const auto& [stored, expected] = pair;
    if (stored.type == expected.type) {
      return stored.get_quoted_name();
    }
    if (const auto value = find_lossy_value(session_, table_, stored, expected.type)) {
      throw make_mismatch_error(fmt::format("have the value {} in {}, which does not fit {}",
                                            *value, stored.name, expected.type));
    }
    return fmt::format("{} as {}",
                       session_.get_dialect().render_exact_cast(stored.get_quoted_name(),
                                                                stored.type, expected.type),
                       expected.get_quoted_name());
  }

  void replace_rows(const std::string& query) {
    session_.get_protocol().run_with_conflict_check(
        ConflictCheck::Required, [&] { replace_tombstones(session_, model_table_, query); });
  }

  Error make_mismatch_error(std::string_view cause) const {
    return Error(fmt::format("the tombstones of {} {}", model_table_.get_label(), cause))
        .with_hint(fmt::format("rebuild the model with --full-refresh, or drop {} to discard them",
                               table_.get_label()))
        .with_code(ErrorCode::SchemaChanged);
  }

  Session& session_;
  Relation model_table_;
  Relation table_;
  Key key_;
  Column order_;
  Columns columns_;
  Columns stored_columns_;  ///< Empty unless `load_columns` returned true.
};

std::string render_deletions_query(const KeyRules& rules, const Relation& rows,
                                   std::string_view select_list) {
  return fmt::format("select {} from {} as {} where {}", select_list, rows.render_name(),
                     batch_alias, render_is_deletion(rules));
}

/// For rows whose key has not been analysed, so that any part may be null.
TombstoneTable describe_tombstones(Session& session, const Relation& table, KeyRules rules) {
  rules.key = make_nullable(std::move(rules.key));
  return {session, table, rules, session.get_columns(table)};
}

}  // namespace

void check_delete_condition(Session& session, const KeyRules& rules, const Columns& columns) {
  std::vector<std::string> nulls;
  nulls.reserve(columns.size());
  for (const Column& column : columns) {
    if (contains_identifier(rules.delete_when.value(), column.name)) {
      nulls.push_back(fmt::format(
          "{} as {}", session.get_dialect().render_exact_cast("null", column.type, column.type),
          column.get_quoted_name()));
    }
  }
  try {
    session.describe_query(
        fmt::format("select {} as is_deletion from (select {}) as {}", render_is_deletion(rules),
                    nulls.empty() ? "1 as nothing" : join_strings(nulls, ", "), batch_alias));
  } catch (const Error& error) {
    if (session.is_cancelled()) {
      throw;
    }
    throw Error(fmt::format("meta.delete_when ({}) cannot be evaluated: {}", *rules.delete_when,
                            error.message.substr(0, error.message.find('\n'))))
        .with_hint("write a condition on the query's columns, which are " +
                   join_strings(get_column_names(columns), ", "));
  }
}

void check_deletions(Session& session, const KeyRules& rules, const Relation& rows,
                     const Columns& columns) {
  if (!rules.delete_when) {
    return;
  }
  check_delete_condition(session, rules, columns);
  if (rules.duplicate_policy == DuplicateKeyPolicy::Reject) {
    return;
  }
  const std::vector<std::string> parts = get_key_part_names(rules.key);
  const std::string kinds =
      fmt::format("(select distinct {}, {} as _drumlin_deletes from {} as {})",
                  render_key_select_list(render_key_expressions(rules.key, columns)),
                  render_is_deletion(rules), rows.render_name(), batch_alias);
  std::string texts;
  for (const std::string& part : parts) {
    texts += fmt::format("cast({} as {}), ", part, session.get_dialect().get_text_type());
  }
  const QueryResult mixed = session.execute_sql(fmt::format(
      "select {0}count(*) from {1} as kinds group by {2} having count(*) > 1 order by {2} limit 1",
      texts, kinds, join_strings(parts, ", ")));
  if (!mixed.rows.empty()) {
    throw Error(fmt::format("the key {} has both a row that matches delete_when and one that does "
                            "not, and their order is unknown",
                            format_key_values(rules.key, mixed.rows.front())))
        .with_hint("name the column that orders them with meta: {keep_latest_by: COLUMN}")
        .with_code(ErrorCode::DuplicateKey);
  }
}

std::string render_upserts_query(const KeyRules& rules, const Relation& rows) {
  const std::string query = "select * from " + rows.render_name();
  return rules.delete_when
             ? fmt::format("{} as {} where not {}", query, batch_alias, render_is_deletion(rules))
             : query;
}

StagedTable stage_upserts(Session& session, const KeyRules& rules, const StagedTable& rows,
                          const Columns& columns) {
  check_deletions(session, rules, rows.relation, columns);
  return rules.delete_when ? session.stage_query(rows.relation, "__dbt_upserts",
                                                 render_upserts_query(rules, rows.relation))
                           : rows;
}

void report_deletions(Notes& notes, std::int64_t row_count) {
  if (row_count > 0) {
    notes.push_back(format_count(row_count, "row") + " matched delete_when");
  }
}

void rebuild_tombstones(Session& session, const Relation& table, const KeyRules& rules,
                        const Relation& rows, const Columns& columns) {
  if (!needs_tombstones(rules)) {
    drop_tombstones(session, table);
    return;
  }
  const std::string query = render_deletions_query(
      rules, rows, TombstoneTable(session, table, rules, columns).render_select_list());
  session.get_protocol().run_with_conflict_check(
      ConflictCheck::Skipped, [&] { replace_tombstones(session, table, query); });
}

RowCounts apply_deletions(NodeRun& run, const TableWriter& writer, const KeyRules& rules,
                          PreparedBatch& batch) {
  if (!rules.delete_when || batch.staged.row_count == 0) {
    return {};
  }
  Session& session = run.session;
  const Relation table = run.node.relation.with_kind(RelationKind::Table);
  const std::string flag = HelperNames(batch.columns).get_name("deletes");
  std::string query = fmt::format("select *, {} as {} from {} as {}", render_is_deletion(rules),
                                  flag, batch.evolved.rows, batch_alias);
  std::optional<TombstoneTable> tombstones;
  if (needs_tombstones(rules) &&
      tombstones.emplace(session, table, rules, batch.evolved.shared).load_columns()) {
    query = tombstones->render_anti_join(
        parenthesize_query(query),
        fmt::format("not {} and not {}", flag, tombstones->render_is_row_later()));
  }
  const StagedTable changes = session.stage_query(table, "__dbt_feed", query);
  if (const std::int64_t count = batch.staged.row_count - changes.row_count; count > 0) {
    run.outcome.notes.push_back(
        fmt::format("skipped {} not later by {} than the deletion of its key",
                    format_count(count, "row"), *rules.keep_latest_by));
  }
  const std::string rows = "select * from " + changes.relation.render_name();
  const std::string deletions = fmt::format("({} where {})", rows, flag);
  const std::int64_t deletion_count = count_rows_from(session, deletions + " as deletions");
  batch.evolved.rows = fmt::format("({} where not {})", rows, flag);
  batch.staged.row_count = changes.row_count - deletion_count;
  if (deletion_count == 0) {
    return {};
  }
  report_deletions(run.outcome.notes, deletion_count);

  // An audit may first apply the batch to a temporary clone, which must leave no tombstones.
  const bool records_tombstones =
      tombstones && writer.changes_tables() && !session.is_temporary(table);
  if (records_tombstones) {
    tombstones->prepare_table();
  }
  const Step deletion = plan_key_deletion(
      session.get_dialect(),
      {.table = table, .source = deletions, .columns = batch.evolved.shared, .key = rules.key});
  // This comes first, because a write to an internal table does not open the transaction.
  const RowCounts counts = writer.write_rows(session, {&deletion, 1});
  if (records_tombstones) {
    writer.write_rows(session, tombstones->plan_recording(deletions));
  }
  return counts;
}

std::int64_t count_superseded_upserts(Session& session, const Relation& table,
                                      const KeyRules& rules, const Relation& upserts) {
  if (!needs_tombstones(rules)) {
    return 0;
  }
  TombstoneTable tombstones = describe_tombstones(session, table, rules);
  if (!tombstones.load_columns()) {
    return 0;
  }
  const std::string remaining =
      tombstones.render_anti_join(upserts.render_name(), "not " + tombstones.render_is_row_later());
  return session.count_rows(upserts) -
         count_rows_from(session, parenthesize_query(remaining) + " as remaining");
}

std::vector<Step> prepare_tombstone_steps(Session& session, const Relation& table,
                                          const KeyRules& rules, const Relation& rows) {
  if (!needs_tombstones(rules)) {
    return {};
  }
  TombstoneTable tombstones = describe_tombstones(session, table, rules);
  tombstones.load_columns();
  tombstones.prepare_table();
  return tombstones.plan_recording(
      parenthesize_query(render_deletions_query(rules, rows, tombstones.render_select_list())));
}

}  // namespace drumlin

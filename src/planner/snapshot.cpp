#include "planner/snapshot.h"

#include <fmt/format.h>

#include "common/text.h"
#include "planner/version_values.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

std::string render_qualified_column(std::string_view alias, const Column& column) {
  return render_column_list({&column, 1}, alias);
}

std::string render_is_current(const SnapshotHistory& history, const std::string& valid_to) {
  return history.valid_to_current.empty() ? valid_to + " is null"
                                          : fmt::format("({0} is null or {0} = {1})", valid_to,
                                                        render_current_valid_to(history));
}

/// Numbers the rows that share an id, so that all but the first can be assigned a new id.
std::string render_duplicate_id_rank(const SnapshotHistory& history,
                                     std::span<const std::string> key, std::string_view alias) {
  return fmt::format("row_number() over (partition by {} order by {})",
                     render_qualified_column(alias, history.meta.scd_id), join_strings(key, ", "));
}

/// Selects the latest stored start or end time of each changed key.
std::string render_latest_times_query(const Syntax& syntax, const SnapshotHistory& history,
                                      const SnapshotSource& source, const Relation& changes) {
  const std::string from = render_qualified_column("stored", history.meta.valid_from);
  const std::string to = render_qualified_column("stored", history.meta.valid_to);
  const HelperNames names(history.columns);
  const std::vector<std::string> parts = get_key_part_names(history.key, "changed", names);
  return names.format_sql_template(
      "select {0}, max(case when {1} or {3} < {2} then {2} else {3} end) as _drumlin_latest\n"
      "from {4} as stored\njoin (select {5} from {6}) as changed on {7}\ngroup by {0}",
      join_strings(parts, ", "), render_is_current(history, to), from, to,
      history.table.render_name(),
      render_key_select_list(render_key_expressions(history.key, source.data_columns), names),
      changes.render_name(),
      render_key_equality(syntax, history.key,
                          render_qualified_key(syntax, history.key, history.columns, "stored"),
                          parts));
}

}  // namespace

std::string render_current_valid_to(const SnapshotHistory& history) {
  return fmt::format("cast({} as {})",
                     history.valid_to_current.empty() ? "null" : history.valid_to_current,
                     history.meta.valid_to.type);
}

std::string render_unique_id(const Column& id, const SnapshotSource& source,
                             const HelperNames& names, std::string_view is_id_in_use) {
  if (id.type.category != TypeCategory::Text) {
    return id.get_quoted_name();
  }
  return names.format_sql_template(
      "case when {0} then md5({1} || '|' || coalesce(cast({2} as varchar), '') || '|' || "
      "cast(_drumlin_place as varchar)) else {1} end",
      is_id_in_use, id.get_quoted_name(), source.current_time);
}

std::string SnapshotHistory::render_is_current() const {
  return drumlin::render_is_current(*this, meta.valid_to.get_quoted_name());
}

std::string render_any_difference(std::span<const std::string> stored,
                                  std::span<const std::string> incoming) {
  std::vector<std::string> differences;
  differences.reserve(stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    differences.push_back(fmt::format("{} is distinct from {}", stored[i], incoming[i]));
  }
  return render_disjunction(differences);
}

std::string render_is_updated_later(const MetaColumns& meta) {
  return fmt::format("{0} < {1} or ({0} is null and {1} is not null)",
                     render_qualified_column(history_alias, meta.updated_at),
                     render_qualified_column(source_alias, meta.updated_at));
}

std::string render_first_versions_query(const SnapshotHistory& history,
                                        const SnapshotSource& source) {
  const MetaColumns& meta = history.meta;
  std::string rows = source.rows;
  std::string id = meta.scd_id.get_quoted_name();
  if (source.ids_may_collide) {
    const HelperNames names(source.data_columns);
    rows = names.format_sql_template(
        "(select *, {} as _drumlin_place from {} as staged)",
        render_duplicate_id_rank(history, render_key_expressions(history.key, source.data_columns),
                                 "staged"),
        rows);
    id = render_unique_id(meta.scd_id, source, names,
                          names.format_sql_template("_drumlin_place > 1"));
  }
  // The current time is used only if a row needs it, because it can change the column's type.
  const std::string start =
      source.has_null_updated_at
          ? fmt::format("coalesce({}, {})", meta.updated_at.get_quoted_name(), source.current_time)
          : meta.updated_at.get_quoted_name();
  return fmt::format(
      "select {0}, {1} as {2}, {3}, {4} as {5}, coalesce(nullif({4}, {4}), {6}) as {7}{8}\nfrom "
      "{9} as staged",
      render_column_list(source.data_columns), id, meta.scd_id.get_quoted_name(),
      meta.updated_at.get_quoted_name(), start, meta.valid_from.get_quoted_name(),
      history.valid_to_current.empty() ? "null" : history.valid_to_current,
      meta.valid_to.get_quoted_name(),
      source.hard_deletes == HardDeletes::NewRecord
          ? ", 'False' as " + meta.is_deleted.get_quoted_name()
          : "",
      rows);
}

std::string render_future_ends_query(const SnapshotHistory& history,
                                     const std::string& current_time) {
  return fmt::format("select * from {} where {} > {} + interval '1 day' and not {}",
                     history.table.render_name(), history.meta.valid_to.get_quoted_name(),
                     current_time, history.render_is_current());
}

std::string render_keys_without_current_row_query(const Syntax& syntax,
                                                  const SnapshotHistory& history,
                                                  const std::string& current_time) {
  const MetaColumns& meta = history.meta;
  const std::vector<std::string> parts =
      render_qualified_key(syntax, history.key, history.columns, "ended");
  return fmt::format(
      "select {0}, {1} from ({2}) as ended\n"
      "where ({3} is null or {1} > {3} + interval '1 day')\n"
      "and not exists (select 1 from {4} as other where {5} and ({6} or {7} > {3}))",
      join_strings(parts, ", "), render_qualified_column("ended", meta.valid_to),
      render_future_ends_query(history, current_time),
      render_qualified_column("ended", meta.valid_from), history.table.render_name(),
      render_key_equality(syntax, history.key,
                          render_qualified_key(syntax, history.key, history.columns, "other"),
                          parts),
      render_is_current(history, render_qualified_column("other", meta.valid_to)),
      render_qualified_column("other", meta.valid_from));
}

std::string render_changes_query(const Syntax& syntax, const SnapshotHistory& history,
                                 const SnapshotSource& source) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  const std::string current = names.format_sql_template(
      "(select *, true as _drumlin_stored from {} where {}) as {}", history.table.render_name(),
      history.render_is_current(), history_alias);
  const std::string matches = render_key_equality(
      syntax, history.key,
      render_qualified_key(syntax, history.key, history.columns, history_alias),
      render_qualified_key(syntax, history.key, source.data_columns, source_alias));
  const std::string marks_deletion =
      meta.is_deleted.type.name.empty()
          ? "false"
          : fmt::format("coalesce({} = 'True', false)",
                        render_qualified_column(history_alias, meta.is_deleted));

  std::string query = names.format_sql_template(
      "select {}, {}, {}, _drumlin_stored is not null as _drumlin_closes, false as _drumlin_gone\n"
      "from {} as {}\nleft join {} on {}\nwhere _drumlin_stored is null or {} or ({})",
      render_column_list(source.data_columns, source_alias),
      render_qualified_column(source_alias, meta.scd_id),
      render_qualified_column(source_alias, meta.updated_at), source.rows, source_alias, current,
      matches, marks_deletion, source.row_changed);
  if (!source.deferred_id.empty()) {
    query = names.format_sql_template(
        "select {}, {} as {}, {}, _drumlin_closes, _drumlin_gone\nfrom {} as {}",
        render_column_list(source.data_columns), source.deferred_id, meta.scd_id.get_quoted_name(),
        meta.updated_at.get_quoted_name(), parenthesize_query(query), source_alias);
  }
  if (source.hard_deletes != HardDeletes::Ignore && source.infers_deletions) {
    const bool records_deletions = source.hard_deletes == HardDeletes::NewRecord;
    query += fmt::format(
        "\nunion all\nselect {}, {}, {}, true, true\nfrom {}\n"
        "where not {} and not exists (select 1 from {} as {} where {})",
        render_column_list(source.data_columns, history_alias),
        records_deletions ? source.deletion_id
                          : render_qualified_column(history_alias, meta.scd_id),
        records_deletions ? source.current_time
                          : render_qualified_column(history_alias, meta.updated_at),
        current, marks_deletion, source.rows, source_alias, matches);
  }
  return query;
}

std::string render_versions_query(const Syntax& syntax, const SnapshotHistory& history,
                                  const SnapshotSource& source, const Relation& changes) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  const std::string start = names.format_sql_template(
      "case when not _drumlin_gone and {0} is not null and (_drumlin_latest is null or {0} > "
      "_drumlin_latest) then {0} when _drumlin_latest > {1} then _drumlin_latest "
      "else coalesce({1}, _drumlin_latest) end",
      render_qualified_column("changed", meta.updated_at), source.current_time);
  const std::vector<std::string> changed_key =
      render_qualified_key(syntax, history.key, source.data_columns, "changed");
  const std::string dated = names.format_sql_template(
      "select changed.*, {0} as _drumlin_start, {1} as _drumlin_opens, {2} as _drumlin_place, "
      "_drumlin_taken, {8}\n"
      "from {3} as changed\nleft join {4} as times on {5}\n"
      "left join (select distinct {6} as _drumlin_taken from {7} where {6} in (select {6} from "
      "{3})) "
      "as ids on _drumlin_taken = changed.{6}",
      start,
      source.hard_deletes == HardDeletes::NewRecord
          ? "true"
          : names.format_sql_template("not _drumlin_gone"),
      render_duplicate_id_rank(history, changed_key, "changed"), changes.render_name(),
      parenthesize_query(render_latest_times_query(syntax, history, source, changes)),
      render_key_equality(syntax, history.key, changed_key,
                          get_key_part_names(history.key, "times", names)),
      meta.scd_id.get_quoted_name(), history.table.render_name(),
      render_key_select_list(changed_key, names));
  // The meta column names alias the values that will be written to those columns. Without `order
  // by`, the rows would be written in id order, which scatters adjacent keys.
  return names.format_sql_template(
      "select {}, {} as {}, {}, case when _drumlin_opens then _drumlin_start end as {},\n"
      "case when _drumlin_closes then _drumlin_start end as {}, _drumlin_opens, _drumlin_closes, "
      "_drumlin_gone\n"
      "from {} as dated order by {}",
      render_column_list(source.data_columns),
      render_unique_id(
          meta.scd_id, source, names,
          names.format_sql_template("_drumlin_place > 1 or _drumlin_taken is not null")),
      meta.scd_id.get_quoted_name(), meta.updated_at.get_quoted_name(),
      meta.valid_from.get_quoted_name(), meta.valid_to.get_quoted_name(), parenthesize_query(dated),
      join_strings(get_key_part_names(history.key, "dated", names), ", "));
}

UpdateMatches plan_closing_versions(const Syntax& syntax, const SnapshotHistory& history,
                                    const Relation& versions) {
  // By key, not by id: a table that dbt wrote may repeat an id.
  const Column& valid_to = history.meta.valid_to;
  const HelperNames names(history.columns);
  return {.table = history.table,
          .source = names.format_sql_template(
              "(select {}, {} as _drumlin_end from {} where _drumlin_closes)",
              render_key_select_list(render_key_expressions(history.key, history.columns), names),
              valid_to.get_quoted_name(), versions.render_name()),
          .condition = fmt::format(
              "{} and {}",
              render_key_equality(
                  syntax, history.key,
                  render_qualified_key(syntax, history.key, history.columns, stored_alias),
                  get_key_part_names(history.key, batch_alias, names)),
              render_is_current(history, render_qualified_column(stored_alias, valid_to))),
          .assignments = {{.column = valid_to, .value = names.get_name("end")}}};
}

InsertRows plan_opening_versions(const SnapshotHistory& history, const SnapshotSource& source,
                                 const Relation& versions) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  Columns columns = source.data_columns;
  columns.insert(columns.end(), {meta.scd_id, meta.updated_at, meta.valid_from});
  std::string values =
      fmt::format("{}, {}", render_column_list(columns), render_current_valid_to(history));
  columns.push_back(meta.valid_to);
  if (source.hard_deletes == HardDeletes::NewRecord) {
    columns.push_back(meta.is_deleted);
    values += names.format_sql_template(", case when _drumlin_gone then 'True' else 'False' end");
  }
  return {.table = history.table,
          .columns = std::move(columns),
          .query = names.format_sql_template("select {} from {} where _drumlin_opens", values,
                                             versions.render_name())};
}

}  // namespace drumlin

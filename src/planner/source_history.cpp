#include "planner/source_history.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "planner/row_groups.h"
#include "planner/version_values.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

Columns get_source_columns(const SnapshotHistory& history, const SnapshotSource& source) {
  Columns columns = source.data_columns;
  columns.insert(columns.end(), {history.meta.scd_id, history.meta.updated_at});
  return columns;
}

/// The condition that the source row `alias` has the key and the time of the row `stored_alias`.
std::string render_is_same_version(const Syntax& syntax, const SnapshotHistory& history,
                                   const SnapshotSource& source, std::string_view alias) {
  return fmt::format(
      "{0} and {1}.{3} = {2}.{3}",
      render_key_equality(syntax, history.key,
                          render_qualified_key(syntax, history.key, history.columns, stored_alias),
                          render_qualified_key(syntax, history.key, source.data_columns, alias)),
      stored_alias, alias, history.meta.updated_at.get_quoted_name());
}

/// Selects the `rows` for which no stored version has their key and time and satisfies `condition`.
std::string render_anti_join(const Syntax& syntax, const SnapshotHistory& history,
                             const SnapshotSource& source, const std::string& rows,
                             const std::string& condition) {
  return fmt::format(
      "select {0} from {1} as {2}\nleft join {3} as {4} on {5} and {6}\n"
      "where {4}.{7} is null",
      render_column_list(get_source_columns(history, source), rebuilt_alias), rows, rebuilt_alias,
      history.table.render_name(), stored_alias,
      render_is_same_version(syntax, history, source, rebuilt_alias), condition,
      history.meta.updated_at.get_quoted_name());
}

Fields make_data_fields(const Syntax& syntax, const SnapshotSource& source) {
  Fields fields;
  fields.reserve(source.data_columns.size());
  for (const Column& column : source.data_columns) {
    fields.push_back(make_exact_field(syntax, make_column_field(column)));
  }
  return fields;
}

/// Selects the key, start and end of the stored versions of the added keys, and of the `additions`.
/// The end is null for a current version and for an addition.
std::string render_timeline_query(const Syntax& syntax, const SnapshotHistory& history,
                                  const SnapshotSource& source, const Relation& additions) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  const std::string added_key =
      render_key_select_list(render_key_expressions(history.key, source.data_columns), names);
  const std::string stored = names.format_sql_template(
      "select {}, {} as _drumlin_start, case when {} then null else {} end as _drumlin_end from {}",
      render_key_select_list(render_key_expressions(history.key, history.columns), names),
      meta.valid_from.get_quoted_name(), history.render_is_current(),
      meta.valid_to.get_quoted_name(), history.table.render_name());
  return names.format_sql_template(
      "select stored.*, 0 as _drumlin_opens from ({0}) as stored\n"
      "join (select distinct {1} from {2}) as added on {3}\n"
      "union all\nselect {1}, {4}, null, 1 from {2}",
      stored, added_key, additions.render_name(),
      render_key_equality(syntax, history.key, get_key_part_names(history.key, "stored", names),
                          get_key_part_names(history.key, "added", names)),
      meta.updated_at.get_quoted_name());
}

}  // namespace

std::string render_first_history_query(const SnapshotHistory& history,
                                       const SnapshotSource& source) {
  return fmt::format(
      "select {0}, {1}, coalesce(lead({1}) over (partition by {2} order by {1}), {3}) as {3}\n"
      "from {4} as versions",
      render_column_list(get_source_columns(history, source)),
      history.meta.valid_from.get_quoted_name(),
      join_strings(render_key_expressions(history.key, source.data_columns), ", "),
      history.meta.valid_to.get_quoted_name(),
      parenthesize_query(render_first_versions_query(history, source)));
}

std::string render_unmatched_versions_query(const Syntax& syntax, const SnapshotHistory& history,
                                            const SnapshotSource& source) {
  const Fields fields = make_data_fields(syntax, source);
  std::vector<std::string> source_values;
  source_values.reserve(fields.size());
  for (const Field& field : fields) {
    source_values.push_back(field.rebuilt);
  }
  return render_anti_join(
      syntax, history, source, source.rows,
      render_match(syntax, fields, &Field::stored, syntax.pack_values(std::move(source_values))));
}

std::string render_new_versions_query(const Syntax& syntax, const SnapshotHistory& history,
                                      const SnapshotSource& source, const Relation& unmatched) {
  const HelperNames names(history.columns);
  const std::string data = render_column_list(source.data_columns);
  const std::string id = history.meta.scd_id.get_quoted_name();
  const std::string updated_at = history.meta.updated_at.get_quoted_name();
  const std::string added = fmt::format(
      "select {}, {} as {}, {} from ({}) as {}", data,
      source.deferred_id.empty() ? id : source.deferred_id, id, updated_at,
      render_anti_join(syntax, history, source, unmatched.render_name(), "true"), source_alias);
  const std::string ranked = names.format_sql_template(
      "select added.*, row_number() over (partition by {0} order by {1}, {2}) as _drumlin_place, "
      "_drumlin_taken\nfrom ({3}) as added\n"
      "left join (select distinct {0} as _drumlin_taken from {4}) as ids on _drumlin_taken = {0}",
      id, join_strings(render_key_expressions(history.key, source.data_columns), ", "), updated_at,
      added, history.table.render_name());
  return fmt::format("select {}, {} as {}, {} from ({}) as ranked", data,
                     render_unique_id(history.meta.scd_id, source, names,
                                      names.format_sql_template(
                                          "_drumlin_place > 1 or _drumlin_taken is not null")),
                     id, updated_at, ranked);
}

std::string render_version_pairs(const Syntax& syntax, const SnapshotHistory& history,
                                 const SnapshotSource& source, const Relation& unmatched) {
  return fmt::format("{} as {} join {} as {} on {}", unmatched.render_name(), rebuilt_alias,
                     history.table.render_name(), stored_alias,
                     render_is_same_version(syntax, history, source, rebuilt_alias));
}

std::string render_version_conflict_query(const Syntax& syntax, const SnapshotHistory& history,
                                          const SnapshotSource& source, const std::string& pairs,
                                          const std::string& filter) {
  std::vector<std::string> cells =
      render_qualified_key(syntax, history.key, source.data_columns, rebuilt_alias);
  cells.push_back(render_column_list({&history.meta.updated_at, 1}, rebuilt_alias));
  for (std::string& cell : cells) {
    cell = fmt::format("cast({} as {})", cell, syntax.get_text_type());
  }
  std::string column_name = "case";
  for (const Field& field : make_data_fields(syntax, source)) {
    column_name += fmt::format(" when {0} is not null and {0} is distinct from {1} then {2}",
                               field.stored, field.rebuilt, syntax.render_literal(field.label));
  }
  return fmt::format(
      "select {0}, {1} end from {2}\nwhere {3} and {1} end is not null order by 1 limit 1",
      join_strings(cells, ", "), column_name, pairs, filter);
}

UpdateMatches plan_revising_versions(const Syntax& syntax, const SnapshotHistory& history,
                                     const SnapshotSource& source, const Relation& unmatched,
                                     const std::string& filter) {
  UpdateMatches step{
      .table = history.table,
      .source = unmatched.render_name(),
      .condition = fmt::format(
          "{} and {}", render_is_same_version(syntax, history, source, batch_alias), filter)};
  for (const Column& column : source.data_columns) {
    step.assignments.push_back(
        {.column = column, .value = render_column_list({&column, 1}, batch_alias)});
  }
  return step;
}

std::string render_intervals_query(const Syntax& syntax, const SnapshotHistory& history,
                                   const SnapshotSource& source, const Relation& additions) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  const std::string key = join_strings(get_key_part_names(history.key, "", names), ", ");
  // An addition precedes a stored version with the same start, and so gets an empty interval.
  const std::string window = names.format_sql_template(
      "partition by {} order by _drumlin_start nulls first, _drumlin_opens desc, _drumlin_end "
      "nulls "
      "last",
      key);
  const std::string neighbours = names.format_sql_template(
      "select *, lead(_drumlin_start) over ({0}) as _drumlin_next,\n"
      "lead(_drumlin_opens) over ({0}) as _drumlin_next_opens,\n"
      "max(_drumlin_end) over ({0} rows between unbounded preceding and current row) as "
      "_drumlin_bound\nfrom ({1}) as timeline",
      window, render_timeline_query(syntax, history, source, additions));
  return names.format_sql_template(
      "select {}, _drumlin_opens, _drumlin_start,\n"
      "case when _drumlin_opens = 1 then _drumlin_start end as {},\n"
      "case when _drumlin_opens = 1 then _drumlin_start end as {},\n"
      "case when _drumlin_opens = 1 and _drumlin_bound > _drumlin_start and (_drumlin_next is null "
      "or _drumlin_bound < _drumlin_next) then _drumlin_bound else _drumlin_next end as {}\n"
      "from ({}) as neighbours\nwhere _drumlin_opens = 1 or (_drumlin_next_opens = 1 and "
      "(_drumlin_end is null or _drumlin_next < _drumlin_end))",
      key, meta.updated_at.get_quoted_name(), meta.valid_from.get_quoted_name(),
      meta.valid_to.get_quoted_name(), neighbours);
}

UpdateMatches plan_shortening_versions(const Syntax& syntax, const SnapshotHistory& history,
                                       const Relation& intervals) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  const std::vector<std::string> key = get_key_part_names(history.key, "", names);
  // The source has only helper names, so any other name refers to the stored row. The last
  // condition excludes an empty interval with the same start.
  return {.table = history.table,
          .source = names.format_sql_template(
              "(select {}, _drumlin_start, {} as _drumlin_end from {} where _drumlin_opens = 0)",
              join_strings(key, ", "), meta.valid_to.get_quoted_name(), intervals.render_name()),
          .condition = names.format_sql_template(
              "{} and {} and ({} or {} > _drumlin_end)",
              render_key_equality(syntax, history.key,
                                  render_key_expressions(history.key, history.columns), key),
              syntax.render_null_safe_equality(meta.valid_from.get_quoted_name(),
                                               names.get_name("start")),
              history.render_is_current(), meta.valid_to.get_quoted_name()),
          .assignments = {{.column = meta.valid_to, .value = names.get_name("end")}}};
}

InsertRows plan_inserting_versions(const Syntax& syntax, const SnapshotHistory& history,
                                   const SnapshotSource& source, const Relation& additions,
                                   const Relation& intervals) {
  const MetaColumns& meta = history.meta;
  const HelperNames names(history.columns);
  Columns columns = get_source_columns(history, source);
  const std::string query = names.format_sql_template(
      "select {0}, dated.{1}, coalesce(dated.{2}, {3})\nfrom {4} as added\n"
      "join {5} as dated on {6} and added.{7} = dated.{7}",
      render_column_list(columns, "added"), meta.valid_from.get_quoted_name(),
      meta.valid_to.get_quoted_name(), render_current_valid_to(history), additions.render_name(),
      intervals.render_name(),
      render_key_equality(syntax, history.key,
                          render_qualified_key(syntax, history.key, source.data_columns, "added"),
                          get_key_part_names(history.key, "dated", names)),
      meta.updated_at.get_quoted_name());
  columns.insert(columns.end(), {meta.valid_from, meta.valid_to});
  return {.table = history.table, .columns = std::move(columns), .query = query};
}

}  // namespace drumlin

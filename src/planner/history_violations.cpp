#include "planner/history_violations.h"

#include <fmt/format.h>

#include "common/text.h"

namespace drumlin {
namespace {

std::string get_column_field_name(const SnapshotHistory& history, const Column& column) {
  return get_field_name(
      static_cast<std::size_t>(find_column(history.columns, column.name) - history.columns.data()));
}

/// Selects the stored rows under helper names only, so that no user column can collide with a
/// helper column.
std::string render_stored_rows_query(const Syntax& syntax, const HistoryCheck& check) {
  const SnapshotHistory& history = check.history;
  return fmt::format(
      "select {0}, {1}, case when {2} then 1 else 0 end as _drumlin_current,\n"
      "coalesce(not ({2}) and {3} < {4}, false) as _drumlin_backwards, {5} as _drumlin_slice\n"
      "from {6} as {7}",
      render_key_select_list(render_key_expressions(history.key, history.columns)),
      render_field_select_list(get_history_fields(syntax, history), &Field::stored),
      history.render_is_current(), history.meta.valid_to.get_quoted_name(),
      history.meta.valid_from.get_quoted_name(), render_scope_flag(check.scope_filter),
      history.table.render_name(), stored_alias);
}

/// Adds `_drumlin_heir_start` to a row of `render_stored_rows_query` if a version of its key starts
/// where the row ends.
std::string render_successor_join(const Syntax& syntax, const SnapshotHistory& history) {
  std::string parts;
  std::string key_condition;
  const std::vector<std::string> names = get_key_part_names(history.key);
  std::size_t index = 0;
  for (const std::string& part : render_key_expressions(history.key, history.columns)) {
    const std::string name = fmt::format("_drumlin_heir_{}", index);
    parts += fmt::format("{} as {}, ", part, name);
    key_condition += syntax.render_null_safe_equality(names[index++], name) + " and ";
  }
  return fmt::format(
      "left join (select distinct {}{} as _drumlin_heir_start from {}) as heirs on {}{} = "
      "_drumlin_heir_start",
      parts, history.meta.valid_from.get_quoted_name(), history.table.render_name(), key_condition,
      get_column_field_name(history, history.meta.valid_to));
}

/// Exact duplicates count as one version. A version that ends before it starts because its
/// successor was backdated is positioned at its end, where it does not affect any point-in-time
/// query.
std::string render_distinct_versions_query(const Syntax& syntax, const HistoryCheck& check) {
  const SnapshotHistory& history = check.history;
  const std::string rows = fmt::format(
      "select renamed.*, case when _drumlin_backwards and _drumlin_heir_start is not null then {} "
      "else {} end as _drumlin_start\nfrom ({}) as renamed\n{}",
      get_column_field_name(history, history.meta.valid_to),
      get_column_field_name(history, history.meta.valid_from),
      render_stored_rows_query(syntax, check), render_successor_join(syntax, history));
  return fmt::format(
      "select {0}, {1}, _drumlin_current, _drumlin_backwards, _drumlin_start, count(*) as "
      "_drumlin_stored, max(_drumlin_slice) as _drumlin_sliced\nfrom ({2}) as stored\n"
      "group by {0}, {1}, _drumlin_current, _drumlin_backwards, _drumlin_start",
      join_strings(get_key_part_names(history.key), ", "),
      join_strings(get_field_names(0, history.columns.size()), ", "), rows);
}

std::string render_adjacent_versions_query(const Syntax& syntax, const HistoryCheck& check) {
  const SnapshotHistory& history = check.history;
  const std::string order =
      fmt::format("_drumlin_start nulls first, _drumlin_current, {}, {} nulls first, {}",
                  get_column_field_name(history, history.meta.valid_to),
                  get_column_field_name(history, history.meta.updated_at),
                  join_strings(get_field_names(0, history.columns.size()), ", "));
  return fmt::format(
      "select *, lead(_drumlin_stored) over ({0} order by {1}) is not null as _drumlin_followed,\n"
      "coalesce(lead(_drumlin_start) over ({0} order by {1}), min(_drumlin_start) over ({0})) as "
      "_drumlin_next,\nsum(_drumlin_current * _drumlin_stored) over ({0}) as _drumlin_currents,\n"
      "max(_drumlin_sliced) over ({0}) as _drumlin_key_sliced,\n"
      "row_number() over (partition by {2} order by {1}) as _drumlin_id_place\nfrom ({3}) as "
      "versions",
      "partition by " + join_strings(get_key_part_names(history.key), ", "), order,
      get_column_field_name(history, history.meta.scd_id),
      render_distinct_versions_query(syntax, check));
}

std::string render_needs_update(const SnapshotHistory& history) {
  return fmt::format("({} or {} or {})", overlaps_next, ends_before_start,
                     can_generate_ids(history) ? has_duplicate_id : "false");
}

}  // namespace

Fields get_history_fields(const Syntax& syntax, const SnapshotHistory& history) {
  Fields fields;
  fields.reserve(history.columns.size());
  for (const Column& column : history.columns) {
    fields.push_back(make_exact_field(syntax, make_column_field(column)));
  }
  return fields;
}

bool can_generate_ids(const SnapshotHistory& history) {
  return history.meta.scd_id.type.category == TypeCategory::Text;
}

std::string render_violations_query(const Syntax& syntax, const HistoryCheck& check) {
  const SnapshotHistory& history = check.history;
  const std::string id = get_column_field_name(history, history.meta.scd_id);
  const std::string end = get_column_field_name(history, history.meta.valid_to);
  const std::string flagged_versions = fmt::format(
      "select *, _drumlin_followed and coalesce(_drumlin_current = 1 or {} > _drumlin_next, false) "
      "as _drumlin_overlaps,\n_drumlin_id_place > 1 and {} is not null as _drumlin_repeats_id\n"
      "from ({}) as ordered where _drumlin_key_sliced = 1",
      end, id, render_adjacent_versions_query(syntax, check));
  const std::string new_id =
      !can_generate_ids(history)
          ? id
          : fmt::format(
                "case when {0} then md5({1} || {2} || cast(_drumlin_id_place as {3})) else {1} end",
                has_duplicate_id, id, syntax.render_literal("|" + check.salt + "|"),
                syntax.get_text_type());
  return fmt::format(
      "select *, case when {0} then coalesce(_drumlin_next, {1})\n"
      "when {5} then case when _drumlin_followed and {2} < _drumlin_start then _drumlin_next else "
      "_drumlin_start end else {2} end as _drumlin_new_end,\n{3} as _drumlin_new_id\n"
      "from ({4}) as judged\nwhere {0} or {5} or {6} or {7}",
      overlaps_next, check.current_time, end, new_id, flagged_versions, ends_before_start,
      has_duplicate_id, has_duplicate_rows);
}

std::string render_repaired_intervals_query(const SnapshotHistory& history,
                                            const Relation& violations) {
  return fmt::format("select _drumlin_start as {}, _drumlin_new_end as {} from {}",
                     history.meta.valid_from.get_quoted_name(),
                     history.meta.valid_to.get_quoted_name(), violations.render_name());
}

std::string render_violating_keys_query(const Syntax& syntax, const SnapshotHistory& history,
                                        const Relation& violations,
                                        std::string_view violation_condition, int limit) {
  const std::vector<std::string> parts = get_key_part_names(history.key, "faults");
  std::string texts;
  for (const std::string& part : parts) {
    texts += fmt::format("cast({} as {}), ", part, syntax.get_text_type());
  }
  return fmt::format(
      "select {0}count(*) over () from {1} as faults where {2} group by {3} order by {3} limit {4}",
      texts, violations.render_name(), violation_condition, join_strings(parts, ", "), limit);
}

std::string render_violating_groups(const SnapshotHistory& history, const Relation& violations,
                                    bool allows_deletes) {
  return fmt::format(
      "(select *, {1} as _drumlin_keep, case when {0} then 0 else 1 end as _drumlin_untouched "
      "from {2} where {0} or {3})",
      render_needs_update(history), allows_deletes ? "1" : "_drumlin_stored",
      violations.render_name(), allows_deletes ? has_duplicate_rows : "false");
}

UpdateMatches plan_interval_repair(const Syntax& syntax, const SnapshotHistory& history,
                                   const RepairTarget& target) {
  UpdateMatches step{
      .table = history.table,
      .source =
          fmt::format("(select * from {} as damaged where _drumlin_untouched = 0)", target.groups),
      .condition = render_is_in_group(syntax, target.fields, &Field::stored)};
  const auto assign = [&](const Column& column, std::string_view value) {
    step.assignments.push_back(
        {.column = column, .value = fmt::format("{}.{}", batch_alias, value)});
  };
  assign(history.meta.valid_from, "_drumlin_start");
  assign(history.meta.valid_to, "_drumlin_new_end");
  if (can_generate_ids(history)) {
    assign(history.meta.scd_id, "_drumlin_new_id");
  }
  return step;
}

}  // namespace drumlin

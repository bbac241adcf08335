#include "commands/backup/snapshot_merge.h"

#include <fmt/format.h>

#include <functional>

#include "common/text.h"
#include "sql/expression.h"
#include "sql/helper_names.h"

namespace drumlin {
namespace {

/// Expressions with numbered aliases, by which rows of the two histories are matched.
struct MatchKey {
  std::vector<std::string> expressions;
  std::string prefix;

  std::string get_alias(std::size_t index) const { return fmt::format("{}{}", prefix, index + 1); }

  std::string render_list(const std::function<std::string(std::size_t)>& render_item,
                          std::string_view separator = ", ") const {
    std::vector<std::string> texts(expressions.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
      texts[i] = render_item(i);
    }
    return join_strings(texts, separator);
  }
  std::string render_aliases() const {
    return render_list([&](std::size_t i) { return get_alias(i); });
  }
  std::string render_definitions() const {
    return render_list([&](std::size_t i) { return expressions[i] + " as " + get_alias(i); });
  }
  std::string render_equality(const Syntax& syntax, std::string_view left,
                              std::string_view right) const {
    return render_list(
        [&](std::size_t i) {
          return syntax.render_null_safe_equality(fmt::format("{}.{}", left, get_alias(i)),
                                                  fmt::format("{}.{}", right, get_alias(i)));
        },
        " and ");
  }
};

HelperNames get_helper_names(const SnapshotMerge& merge) {
  Columns columns = merge.stored.columns;
  columns.append_range(merge.saved_columns);
  return HelperNames(columns);
}

bool has_shared_deleted_column(const SnapshotMerge& merge) {
  const Column& deleted_column = merge.stored.meta.is_deleted;
  return !deleted_column.type.name.empty() &&
         find_column(merge.saved_columns, deleted_column.name) != nullptr;
}

std::string render_is_deleted(const SnapshotMerge& merge, std::string_view alias = "") {
  return has_shared_deleted_column(merge)
             ? fmt::format("coalesce({} = 'True', false)",
                           render_column_list({&merge.stored.meta.is_deleted, 1}, alias))
             : "false";
}

MatchKey make_row_key(const SnapshotMerge& merge) {
  return {render_key_expressions(merge.stored.key, merge.saved_columns),
          get_helper_names(merge).get_name("key_")};
}

/// Does not use the SCD id, which is a hash of text that differs between warehouses.
MatchKey make_version_key(const SnapshotMerge& merge) {
  MatchKey version{make_row_key(merge).expressions, get_helper_names(merge).get_name("version_")};
  version.expressions.push_back(merge.stored.meta.updated_at.get_quoted_name());
  if (has_shared_deleted_column(merge)) {
    version.expressions.push_back(render_is_deleted(merge));
  }
  for (const Column& column : merge.checked_columns) {
    version.expressions.push_back(column.get_quoted_name());
  }
  return version;
}

/// Adds to `rows` the key columns, the version columns, a start time and an end time that is null
/// for current rows.
std::string render_annotated_rows(const SnapshotMerge& merge, const std::string& rows) {
  const HelperNames names = get_helper_names(merge);
  const MetaColumns& meta = merge.stored.meta;
  return names.format_sql_template(
      "(select *, {}, {}, {} as _drumlin_start, case when not {} then {} end as _drumlin_end "
      "from {} as versions)",
      make_row_key(merge).render_definitions(), make_version_key(merge).render_definitions(),
      meta.valid_from.get_quoted_name(), "(" + merge.stored.render_is_current() + ")",
      meta.valid_to.get_quoted_name(), rows);
}

/// Renders the stored rows as `stored`, left-joined to aggregates of the saved rows by key and by
/// version.
std::string render_stored_saved_join(const Syntax& syntax, const SnapshotMerge& merge) {
  const HelperNames names = get_helper_names(merge);
  const MatchKey key = make_row_key(merge);
  const MatchKey version = make_version_key(merge);
  return names.format_sql_template(
      "{0} as stored\n"
      "left join (select {2}, min(_drumlin_start) as _drumlin_first, max(case when _drumlin_end > "
      "_drumlin_start then _drumlin_end else _drumlin_start end) as _drumlin_latest, {6} as "
      "_drumlin_open\nfrom {1} as saved group by {2}) as bounds on {3}\n"
      "left join (select {4}, {6} as _drumlin_repeats from {1} as saved group by {4}) as repeated "
      "on {5}",
      render_annotated_rows(merge, merge.stored.table.render_name()),
      render_annotated_rows(merge, merge.saved), key.render_aliases(),
      key.render_equality(syntax, "stored", "bounds"), version.render_aliases(),
      version.render_equality(syntax, "stored", "repeated"),
      names.format_sql_template("max(case when _drumlin_end is null then 1 else 0 end)"));
}

/// Renders a condition that `time` is in the period for which the backup takes precedence.
std::string render_is_covered_by_backup(const HelperNames& names, std::string_view time) {
  return names.format_sql_template(
      "coalesce({0} < _drumlin_latest or (_drumlin_open = 1 and {0} = _drumlin_latest), false)",
      time);
}

/// Renders a condition that a stored row adds information to the backup.
std::string render_retention_condition(const SnapshotMerge& merge) {
  const HelperNames names = get_helper_names(merge);
  if (merge.is_behind) {
    return names.format_sql_template("_drumlin_repeats = 1 and _drumlin_end is null");
  }
  return names.format_sql_template(
      "_drumlin_repeats is null or _drumlin_end is null or (_drumlin_end > _drumlin_latest{})",
      merge.was_restored ? names.format_sql_template(
                               " and (_drumlin_repeats = 1 or _drumlin_start >= _drumlin_latest)")
                         : "");
}

std::string render_later_time(const std::string& constant, std::string_view time) {
  return fmt::format("case when {0} > {1} then {0} else {1} end", constant, time);
}

bool has_text_ids(const SnapshotMerge& merge) {
  return merge.stored.meta.scd_id.type.category == TypeCategory::Text;
}

std::string render_derived_id(const SnapshotMerge& merge, const std::string& id,
                              std::string_view reason) {
  return fmt::format("md5({} || '|' || coalesce(cast({} as varchar), '') || '|' || {})", id,
                     merge.restart_time, reason);
}

/// Renders the table's columns in order, with the expressions that `render_value` returns.
std::string render_history_select_list(
    const SnapshotMerge& merge, const std::function<std::string(const Column&)>& render_value) {
  std::vector<std::string> values;
  values.reserve(merge.stored.columns.size());
  for (const Column& column : merge.stored.columns) {
    values.push_back(fmt::format("{} as {}", render_value(column), column.get_quoted_name()));
  }
  return join_strings(values, ", ");
}

std::string render_open_version_end(const SnapshotMerge& merge) {
  const SnapshotHistory& history = merge.stored;
  return fmt::format("cast({} as {})",
                     history.valid_to_current.empty() ? "null" : history.valid_to_current,
                     history.meta.valid_to.type);
}

/// Whether a saved key that the stored history lacks is treated as deleted while the table was
/// missing.
bool should_close_missing_keys(const SnapshotMerge& merge) {
  return merge.hard_deletes != HardDeletes::Ignore && !merge.is_behind && has_text_ids(merge) &&
         !merge.stored.meta.valid_from.type.is_number();
}

std::string render_is_hard_deleted(const SnapshotMerge& merge) {
  const HelperNames names = get_helper_names(merge);
  return should_close_missing_keys(merge)
             ? names.format_sql_template(
                   "saved._drumlin_end is null and successor._drumlin_place is null and not ") +
                   render_is_deleted(merge, "saved")
             : "false";
}

std::string render_saved_value(const SnapshotMerge& merge, const Column& column) {
  const HelperNames names = get_helper_names(merge);
  const MetaColumns& meta = merge.stored.meta;
  if (column == meta.valid_to) {
    return names.format_sql_template(
        "case when {0} then {1} when successor._drumlin_place is null then saved.{2} "
        "when successor._drumlin_continues then successor.{2} else successor.{3} end",
        render_is_hard_deleted(merge),
        render_later_time(merge.restart_time, names.format_sql_template("saved._drumlin_start")),
        meta.valid_to.get_quoted_name(), meta.valid_from.get_quoted_name());
  }
  if (find_column(merge.saved_columns, column.name) != nullptr) {
    return "saved." + column.get_quoted_name();
  }
  return column == meta.is_deleted
             ? "'False'"
             : names.format_sql_template(
                   "case when successor._drumlin_continues then successor.{} end",
                   column.get_quoted_name());
}

std::string render_deletion_value(const SnapshotMerge& merge, const Column& column) {
  const HelperNames names = get_helper_names(merge);
  const MetaColumns& meta = merge.stored.meta;
  if (column == meta.valid_from || column == meta.updated_at) {
    return column == meta.updated_at
               ? merge.restart_time
               : render_later_time(merge.restart_time,
                                   names.format_sql_template("saved._drumlin_start"));
  }
  return column == meta.valid_to     ? render_open_version_end(merge)
         : column == meta.is_deleted ? "'True'"
         : column == meta.scd_id
             ? render_derived_id(merge, "saved." + column.get_quoted_name(), "'deleted'")
             : render_saved_value(merge, column);
}

}  // namespace

std::string render_version_overlap_query(const SnapshotMerge& merge) {
  const HelperNames names = get_helper_names(merge);
  const std::string version = make_version_key(merge).render_aliases();
  const auto render_side = [&](const std::string& rows, int is_saved) {
    return names.format_sql_template("select {}, _drumlin_end, {} as is_saved from {} as side",
                                     version, is_saved, render_annotated_rows(merge, rows));
  };
  const std::string counts_query = names.format_sql_template(
      "select sum(is_saved) as saved, sum(1 - is_saved) as stored,\n"
      "max(case when _drumlin_end is null then is_saved else 0 end) as saved_open,\n"
      "max(case when _drumlin_end is null then 1 - is_saved else 0 end) as stored_open,\n"
      "max(case when is_saved = 1 then _drumlin_end end) as saved_end,\n"
      "max(case when is_saved = 0 then _drumlin_end end) as stored_end\n"
      "from ({}\nunion all {}) as sides group by {}",
      render_side(merge.saved, 1), render_side(merge.stored.table.render_name(), 0), version);
  std::vector<std::string> counts;
  for (const char* condition :
       {"saved > stored", "stored > saved", "saved > 0 and stored > 0",
        "stored > 0 and saved_open > stored_open and (saved_end is null or stored_end > saved_end)",
        "saved > 0 and stored_open > saved_open", "saved_end = stored_end"}) {
    counts.push_back(fmt::format("count(case when {} then 1 end)", condition));
  }
  return fmt::format("select {} from {} as tallies", join_strings(counts, ", "),
                     parenthesize_query(counts_query));
}

std::string render_older_keys_query(const Syntax& syntax, const SnapshotMerge& merge) {
  const HelperNames names = get_helper_names(merge);
  const MatchKey key = make_row_key(merge);
  return names.format_sql_template(
      "select {} from {}\nwhere _drumlin_repeats is null and {}",
      key.render_list([&](std::size_t i) { return "stored." + key.get_alias(i); }),
      render_stored_saved_join(syntax, merge),
      merge.uses_run_timestamps
          ? names.format_sql_template("_drumlin_start < _drumlin_latest")
          : names.format_sql_template(
                "_drumlin_start < _drumlin_first and _drumlin_end <= _drumlin_first"));
}

std::string render_retained_rows_query(const Syntax& syntax, const SnapshotMerge& merge) {
  const HelperNames names = get_helper_names(merge);
  const MetaColumns& meta = merge.stored.meta;
  const MatchKey key = make_row_key(merge);
  const std::string partition_clause = "partition by " + key.render_list([&](std::size_t i) {
    return "stored." + key.get_alias(i);
  });
  const std::string ranked_query = names.format_sql_template(
      "select stored.*, _drumlin_latest, _drumlin_open, _drumlin_repeats,\n"
      "row_number() over ({0} order by _drumlin_start, _drumlin_end nulls last) as "
      "_drumlin_place,\n"
      "min(case when not {1} then _drumlin_start when not {2} then _drumlin_end end) over ({0}) as "
      "_drumlin_clear\nfrom {3}\nwhere {4}",
      partition_clause, render_is_covered_by_backup(names, names.get_name("start")),
      render_is_covered_by_backup(names, names.get_name("end")),
      render_stored_saved_join(syntax, merge), render_retention_condition(merge));
  // A time that the backup covers moves to the restart time, but not past the key's first
  // unadjusted time.
  const auto render_adjusted_time = [&](const Column& column, std::string_view time) {
    return names.format_sql_template(
        "case when not {0} then {1} when _drumlin_clear < {2} then _drumlin_clear "
        "else {2} end",
        render_is_covered_by_backup(names, time), column.get_quoted_name(),
        render_later_time(merge.restart_time, names.get_name("latest")));
  };
  const std::string values = render_history_select_list(merge, [&](const Column& column) {
    if (column == meta.scd_id && has_text_ids(merge)) {
      return names.format_sql_template(
          "case when _drumlin_taken is null then {} else {} end", column.get_quoted_name(),
          render_derived_id(merge, column.get_quoted_name(),
                            names.format_sql_template("cast(_drumlin_place as varchar)")));
    }
    return column == meta.valid_from ? render_adjusted_time(column, names.get_name("start"))
           : column == meta.valid_to ? render_adjusted_time(column, names.get_name("end"))
                                     : column.get_quoted_name();
  });
  return names.format_sql_template(
      "select {0}, {1}, _drumlin_place,\n"
      "coalesce(_drumlin_place = 1 and _drumlin_repeats = 1, false) as _drumlin_continues\n"
      "from {2} as placed\n"
      "left join (select distinct {3} as _drumlin_taken from {4} as saved) as ids on "
      "_drumlin_taken "
      "= {3}",
      values, key.render_aliases(), parenthesize_query(ranked_query), meta.scd_id.get_quoted_name(),
      merge.saved);
}

std::string render_merged_history_query(const Syntax& syntax, const SnapshotMerge& merge,
                                        const Relation& retained_rows) {
  const HelperNames names = get_helper_names(merge);
  const std::string saved = names.format_sql_template(
      "{} as saved\nleft join (select * from {} where _drumlin_place = 1) as successor on {} and "
      "saved._drumlin_end is null",
      render_annotated_rows(merge, merge.saved), retained_rows.render_name(),
      make_row_key(merge).render_equality(syntax, "saved", "successor"));
  std::string query = names.format_sql_template(
      "select {} from {}\nunion all\nselect {} from {} where not _drumlin_continues",
      render_history_select_list(
          merge, [&](const Column& column) { return render_saved_value(merge, column); }),
      saved, render_column_list(merge.stored.columns), retained_rows.render_name());
  if (merge.hard_deletes == HardDeletes::NewRecord && has_shared_deleted_column(merge)) {
    query += fmt::format(
        "\nunion all\nselect {} from {} where {}",
        render_history_select_list(
            merge, [&](const Column& column) { return render_deletion_value(merge, column); }),
        saved, render_is_hard_deleted(merge));
  }
  return query;
}

}  // namespace drumlin

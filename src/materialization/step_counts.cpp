#include "materialization/step_counts.h"

#include <fmt/format.h>

#include <map>

#include "sql/expression.h"

namespace drumlin {
namespace {

/// The rows of `table` for which a row of `other` satisfies `condition`.
struct SemiJoin {
  std::string table;
  std::string
      alias;  ///< Of `table`. If empty, conditions use `unqualified_name` or the qualified name.
  std::string unqualified_name;
  std::string other;  ///< With its alias.
  std::string condition;

  std::string render_table() const { return alias.empty() ? table : table + " as " + alias; }
  std::string render_exists() const {
    return fmt::format("exists (select 1 from {} where {})", other, condition);
  }
};

std::int64_t count_matched_rows(Session& session, const SemiJoin& join, std::string_view filter) {
  // A subquery that replaces the table cannot be referenced by the table's qualified name.
  const bool needs_full_name = join.alias.empty() && join.condition.contains(join.table);
  if (session.get_dialect().supports_any_correlation() || needs_full_name) {
    return count_rows_from(session, fmt::format("{} where {} and {}", join.render_table(),
                                                join.render_exists(), filter));
  }
  return count_rows_from(
      session, fmt::format("(select distinct {1}._drumlin_row_id from (select *, row_number() over "
                           "(order by null) as _drumlin_row_id from {0} as unnumbered) as {1} "
                           "join {2} on {3} where {4}) as counted",
                           join.table, join.alias.empty() ? join.unqualified_name : join.alias,
                           join.other, join.condition, filter));
}

std::int64_t count_unmatched_rows(Session& session, const SemiJoin& join, std::string_view filter) {
  if (session.get_dialect().supports_any_correlation()) {
    return count_rows_from(session, fmt::format("{} where not {} and {}", join.render_table(),
                                                join.render_exists(), filter));
  }
  return count_rows_from(session, fmt::format("{} where {}", join.render_table(), filter)) -
         count_matched_rows(session, join, filter);
}

/// Matches the stored rows of a step's `table` with its `source`.
SemiJoin join_with_batch(const auto& step, const std::string& alias) {
  Relation unqualified_name = step.table;
  unqualified_name.included = {.database = false, .schema = false};
  return {.table = step.table.render_name(),
          .alias = alias,
          .unqualified_name = unqualified_name.render_name(),
          .other = fmt::format("{} as {}", step.source, batch_alias),
          .condition = step.condition};
}

std::string render_none_of(std::span<const std::string> conditions) {
  return fmt::format("not coalesce({}, false)", render_disjunction(conditions));
}

/// Counts the distinct stored rows that `steps` delete.
std::int64_t count_deletions(Session& session, std::span<const Step> steps) {
  // One query per step, because `or` would prevent the warehouse from converting `exists` to a
  // join.
  std::vector<std::string> previous_conditions;
  std::int64_t count = 0;
  for (const Step& step : steps) {
    if (const auto* rows = std::get_if<DeleteRows>(&step)) {
      std::string condition = rows->condition.empty() ? "true" : rows->condition;
      count +=
          count_rows_from(session, fmt::format("{}{} where {} and {}", rows->table.render_name(),
                                               rows->alias.empty() ? "" : " as " + rows->alias,
                                               condition, render_none_of(previous_conditions)));
      previous_conditions.push_back(std::move(condition));
    } else if (const auto* matches = std::get_if<DeleteMatches>(&step)) {
      const SemiJoin join = join_with_batch(*matches, matches->alias);
      count += count_matched_rows(session, join, render_none_of(previous_conditions));
      previous_conditions.push_back(join.render_exists());
    }
  }
  return count;
}

/// Each row is counted under the first clause for its kind of match whose condition is true.
RowCounts count_merge_changes(Session& session, const MergeRows& merge) {
  const SemiJoin stored = join_with_batch(merge, stored_alias);
  const SemiJoin batch{.table = merge.source,
                       .alias = batch_alias,
                       .other = stored.render_table(),
                       .condition = merge.condition};
  std::map<const SemiJoin*, std::vector<std::string>> previous_conditions;
  RowCounts counts;
  for (const MergeClause& clause : merge.clauses) {
    const std::size_t end = clause.when.find(" and ");
    const std::string match = to_lower(clause.when.substr(0, end));
    const SemiJoin* unmatched = match == "matched"          ? nullptr
                                : match.ends_with("source") ? &stored
                                                            : &batch;
    const std::string condition = end == std::string::npos ? "true" : clause.when.substr(end + 5);
    const std::string filter =
        fmt::format("{} and {}", condition, render_none_of(previous_conditions[unmatched]));
    const std::int64_t count =
        unmatched != nullptr
            ? count_unmatched_rows(session, *unmatched, filter)
            : count_rows_from(session,
                              fmt::format("{} join {} on {} where {}", stored.render_table(),
                                          stored.other, merge.condition, filter));
    previous_conditions[unmatched].push_back(condition);
    counts += {.inserted = clause.action.starts_with("insert") ? count : 0,
               .updated = clause.action.starts_with("update") ? count : 0,
               .deleted = clause.action.starts_with("delete") ? count : 0};
  }
  return counts;
}

}  // namespace

RowCounts count_step_changes(Session& session, std::span<const Step> steps) {
  RowCounts counts{.deleted = count_deletions(session, steps)};
  for (const Step& step : steps) {
    if (const auto* insert = std::get_if<InsertRows>(&step)) {
      counts.inserted +=
          count_rows_from(session, parenthesize_query(insert->query) + " as counted");
    } else if (const auto* update = std::get_if<UpdateMatches>(&step)) {
      counts.updated += count_matched_rows(session, join_with_batch(*update, stored_alias), "true");
    } else if (const auto* merge = std::get_if<MergeRows>(&step)) {
      counts += count_merge_changes(session, *merge);
    }
  }
  return counts;
}

std::int64_t count_rows_from(Session& session, std::string_view from) {
  return static_cast<std::int64_t>(
      session.execute_sql(fmt::format("select count(*) from {}", from)).get_scalar().as_float());
}

}  // namespace drumlin

#include "materialization/source_history.h"

#include <fmt/format.h>

#include "materialization/step_counts.h"
#include "materialization/stored_keys.h"
#include "planner/row_groups.h"
#include "planner/source_history.h"

namespace drumlin {
namespace {

constexpr std::string_view conflict_hint =
    "with source_history a key has one row for each updated_at; correct the source, exclude the "
    "column from the query, or choose between the rows with meta: {keep_latest_by: COLUMN}";

/// Checks the `unmatched` source rows that have the key and time of a stored version, and returns
/// the step that applies them.
UpdateMatches plan_revision(NodeRun& run, const KeyRules& rules, const SnapshotHistory& history,
                            const SnapshotSource& source, const Relation& unmatched) {
  Session& session = run.session;
  const Dialect& dialect = session.get_dialect();
  const std::string pairs = render_version_pairs(dialect, history, source, unmatched);
  std::string is_tie = "true";
  std::string is_applicable = "true";
  if (rules.keep_latest_by) {
    const Column& order =
        require_column("meta.keep_latest_by", *rules.keep_latest_by, source.data_columns);
    const std::string is_older = render_is_later(order, stored_alias, rebuilt_alias);
    is_tie = fmt::format("not {} and not {}", is_older,
                         render_is_later(order, rebuilt_alias, stored_alias));
    is_applicable = "not " + render_is_later(order, stored_alias, batch_alias);
    report_superseded_rows(run.outcome.notes,
                           count_rows_from(session, fmt::format("{} where {}", pairs, is_older)),
                           order);
  }
  const QueryResult conflicts =
      session.execute_sql(render_version_conflict_query(dialect, history, source, pairs, is_tie));
  if (!conflicts.rows.empty()) {
    const List& row = conflicts.rows.front();
    throw Error(
        fmt::format("the source row for {} at {} differs in {} from the stored version of {} "
                    "with that key and time",
                    format_key_values(history.key, row), row[history.key.size()].to_str(),
                    row.back().to_str(), history.table.get_label()))
        .with_hint(std::string(conflict_hint))
        .with_code(ErrorCode::DuplicateKey);
  }
  return plan_revising_versions(dialect, history, source, unmatched, is_applicable);
}

}  // namespace

KeyRules make_version_key_rules(KeyRules rules, const MetaColumns& meta) {
  rules.key.push_back({.source_text = meta.updated_at.name});
  // All rows of a version tie on its time, so only exact duplicates are removed.
  rules.keep_latest_by = rules.keep_latest_by.value_or(meta.updated_at.name);
  return rules;
}

KeyAnalysis validate_source_versions(NodeRun& run, const KeyRules& rules, const MetaColumns& meta,
                                     StagedTable& batch, const Columns& columns) {
  check_keys(
      run,
      {.key = rules.key,
       .duplicate_policy = DuplicateKeyPolicy::Allow,
       .null_keys_match = rules.null_keys_match},
      {.from = batch.relation.render_name(), .columns = columns, .row_count = batch.row_count});
  if (const std::int64_t null_count = count_rows_from(
          run.session, fmt::format("{} where {} is null", batch.relation.render_name(),
                                   meta.updated_at.get_quoted_name()));
      null_count > 0) {
    throw Error(fmt::format("the updated_at of {} ({}) is null in {}", run.node.name,
                            run.get_config().snapshot.updated_at.value_or(""),
                            format_count(null_count, "row")))
        .with_hint("with source_history each row needs a start time; fill it in or filter the rows")
        .with_code(ErrorCode::NullKey);
  }
  try {
    return validate_keys(run, make_version_key_rules(rules, meta), batch, columns);
  } catch (Error& error) {
    if (error.code == ErrorCode::DuplicateKey && !rules.keep_latest_by) {
      error.message += ", and these rows differ";
      error.hint = conflict_hint;
    }
    throw;
  }
}

std::optional<StagedVersions> stage_source_versions(NodeRun& run, const KeyRules& rules,
                                                    const SnapshotHistory& history,
                                                    const SnapshotSource& source) {
  Session& session = run.session;
  const Dialect& dialect = session.get_dialect();
  const auto stage = [&](std::string_view suffix, std::string query) {
    return session.stage_query(history.table, suffix, std::move(query));
  };
  const StagedTable unmatched =
      stage("__dbt_unmatched", render_unmatched_versions_query(dialect, history, source));
  if (unmatched.row_count == 0) {
    return std::nullopt;
  }
  const StagedTable additions = stage(
      "__dbt_changes", render_new_versions_query(dialect, history, source, unmatched.relation));
  std::optional<UpdateMatches> revising;
  if (additions.row_count < unmatched.row_count) {
    revising = plan_revision(run, rules, history, source, unmatched.relation);
  }
  const Relation intervals =
      stage("__dbt_versions", render_intervals_query(dialect, history, source, additions.relation))
          .relation;
  return StagedVersions{
      .history = history,
      .versions = intervals,
      .closing = plan_shortening_versions(dialect, history, intervals),
      .opening = plan_inserting_versions(dialect, history, source, additions.relation, intervals),
      .revising = std::move(revising)};
}

}  // namespace drumlin

#include "materialization/key_rules.h"

#include <fmt/format.h>

#include "sql/data_type.h"

namespace drumlin {
namespace {

void enforce_key_rules(Session& session, const Node& node, Notes& notes, const KeyRules& rules,
                       const KeyedRows& rows, const KeyAnalysis& analysis) {
  const std::string& name = node.name;
  if (analysis.null_key_count > 0 && !rules.null_keys_match) {
    throw Error(fmt::format("the unique_key of {} ({}) is null in {}", name,
                            format_key_label(rules.key),
                            format_count(analysis.null_key_count, "row")))
        .with_hint(
            "give those rows a key or filter them out; if null is a key here, say so with "
            "meta: {null_keys: match}")
        .with_code(ErrorCode::NullKey);
  }
  if (!analysis.has_duplicates || rules.duplicate_policy == DuplicateKeyPolicy::Allow) {
    return;
  }
  const std::string duplicate_key = describe_duplicate_key(session, rows, rules.key);
  if (rules.duplicate_policy == DuplicateKeyPolicy::Warn) {
    notes.push_back(make_warning(
        "RepeatedUniqueKey",
        fmt::format("the unique_key of {} repeats, as in {}. delete+insert keeps every such row, "
                    "where merge, Snowflake's default, would reject them. If that is intended, set "
                    "incremental_strategy='delete+insert'.",
                    name, duplicate_key)));
    return;
  }
  throw Error(fmt::format("the unique_key of {} repeats, as in {}", name, duplicate_key))
      .with_hint(
          rules.keep_latest_by
              ? fmt::format("these rows differ but tie on keep_latest_by ({}); choose a column "
                            "that orders them",
                            *rules.keep_latest_by)
              : "make the query return one row for each key, or name the column that identifies "
                "the "
                "latest row with meta: {keep_latest_by: COLUMN}")
      .with_code(ErrorCode::DuplicateKey);
}

/// The expression by which the batch's column `order` ranks its rows. Text that the table stores as
/// numbers or times is ranked as those.
std::string render_rank_value(NodeRun& run, const Column& order) {
  if (order.type.category != TypeCategory::Text ||
      (run.node.type == ResourceType::Model && run.context.should_full_refresh())) {
    return order.get_quoted_name();
  }
  const Columns stored_columns = run.session.get_columns(run.node.relation);
  const Column* stored = find_column(stored_columns, order.name);
  return stored == nullptr || stored->type.category == TypeCategory::Text
             ? order.get_quoted_name()
             : run.session.get_dialect().render_exact_cast(order.get_quoted_name(), order.type,
                                                           stored->type);
}

/// Selects the rows of each key that have the greatest `rank_value`. Identical rows are selected
/// once.
std::string render_latest_rows(const Syntax& syntax, const KeyedRows& rows, const Key& key,
                               const std::string& rank_value) {
  const HelperNames names(rows.columns);
  const std::string columns = render_column_list(rows.columns);
  const std::string ranked = names.format_sql_template(
      "select {}, rank() over (partition by {} order by {} desc nulls last) as _drumlin_rank from "
      "{}",
      columns, join_strings(render_key_expressions(key, rows.columns), ", "), rank_value,
      rows.from);
  const std::string numbered = names.format_sql_template(
      "select {}, row_number() over (partition by {} order by _drumlin_rank) as _drumlin_copy "
      "from ({}) as ranked where _drumlin_rank = 1",
      columns, syntax.render_row_identity(rows.columns), ranked);
  return names.format_sql_template("select {} from ({}) as numbered where _drumlin_copy = 1",
                                   columns, numbered);
}

}  // namespace

KeyRules make_key_rules(const MetaConfig& meta, Key key, DuplicateKeyPolicy duplicate_policy) {
  KeyRules rules{.key = std::move(key),
                 .duplicate_policy = duplicate_policy,
                 .null_keys_match = meta.null_keys_match.get_value()};
  if (meta.keep_latest_by && !rules.key.empty()) {
    rules.keep_latest_by = meta.keep_latest_by;
    rules.duplicate_policy = DuplicateKeyPolicy::Reject;
  }
  return rules;
}

KeyAnalysis check_keys(NodeRun& run, const KeyRules& rules, const KeyedRows& rows) {
  if (rules.key.empty()) {
    return {};
  }
  KeyAnalysis analysis = analyze_key(run.session, rows, rules.key);
  enforce_key_rules(run.session, run.node, run.outcome.notes, rules, rows, analysis);
  return analysis;
}

KeyAnalysis validate_keys(NodeRun& run, const KeyRules& rules, StagedTable& batch,
                          const Columns& columns) {
  KeyedRows rows{
      .from = batch.relation.render_name(), .columns = columns, .row_count = batch.row_count};
  if (!rules.keep_latest_by) {
    return check_keys(run, rules, rows);
  }
  const Column& order = require_column("meta.keep_latest_by", *rules.keep_latest_by, columns);
  KeyAnalysis analysis = analyze_key(run.session, rows, rules.key);
  if (!analysis.has_duplicates) {
    enforce_key_rules(run.session, run.node, run.outcome.notes, rules, rows, analysis);
    return analysis;
  }
  const StagedTable latest =
      run.session.stage_query(run.node.relation, "__dbt_latest",
                              render_latest_rows(run.session.get_dialect(), rows, rules.key,
                                                 render_rank_value(run, order)));
  run.outcome.notes.push_back(
      fmt::format("skipped {} with a duplicate key, keeping the latest by {}",
                  format_count(batch.row_count - latest.row_count, "row"), order.name));
  batch = latest;
  return check_keys(
      run, rules,
      {.from = batch.relation.render_name(), .columns = columns, .row_count = batch.row_count});
}

}  // namespace drumlin

#include "commands/verify/rebuild.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "adapter/translation.h"
#include "compiler/compile_node.h"
#include "materialization/batch_context.h"
#include "sql/binder/bind.h"
#include "sql/expression.h"
#include "sql/helper_names.h"

namespace drumlin {
namespace {

constexpr std::size_t batches_per_statement = 32;

/// Whether `query` reads `table`. An opaque query is assumed to if it has the table's name.
bool references_table(const std::string& query, const Relation& table, const Syntax& syntax) {
  const auto parsed = parse_query(query, syntax);
  if (!parsed) {
    return contains_identifier(query, table.identifier);
  }
  const BoundQuery bound = bind_query(*parsed, syntax, nullptr);
  return std::ranges::any_of(bound.external_tables, [&](const ExternalTable& external) {
    // The query may omit the database, or both it and the schema.
    const std::array<std::string_view, 3> parts{table.identifier, table.schema, table.database};
    return std::ranges::all_of(
        std::views::zip(std::views::reverse(*external.name), parts), [](const auto& pair) {
          return equals_ignoring_case(std::get<0>(pair).name, std::get<1>(pair));
        });
  });
}

}  // namespace

ModelRebuild::ModelRebuild(NodeRun& run, const IncrementalSettings& settings)
    : run_(run), settings_(settings) {
  run.context.set_incremental(false);
  if (const std::string header = run.get_config().sql_header.value_or("");
      !split_statements(header, get_source_lexical_rules(run.session)).empty()) {
    execute_source_sql(run.session, header, 0);
  }
  if (settings.strategy == Strategy::Microbatch) {
    compile_batches();
  } else {
    queries_.push_back(compile_node(run));
  }
  const std::string compiled =
      run.translated_sql.value_or(run.outcome.compiled_code.value_or(queries_.front()));
  columns_ = run.session.describe_query(compiled);
  is_self_referencing_ = references_table(compiled, run.node.relation, run.session.get_dialect());
}

void ModelRebuild::compile_batches() {
  const BatchSettings batching = run_.get_config().incremental.batches.get_value();
  BatchContext batch_context(run_, batching.size);
  std::optional<EventTime> event_time;
  const Instant end =
      std::max(run_.get_invocation().started_at, get_batch_start(batching.begin, batching.size, 1));
  std::size_t batch_index = 0;
  for (const TimeWindow& window :
       split_into_batches({.start = batching.begin, .end = end}, batching.size)) {
    batch_context.enter_batch(window);
    const std::string query = parenthesize_query(compile_node(run_));
    if (!event_time) {
      columns_ = run_.session.describe_query(query);
      event_time = resolve_event_time(run_.session, run_.get_config(), query, columns_);
    }
    const std::string rows = HelperNames(columns_).format_sql_template(
        "select *, {} as _drumlin_batch from {} as batch where {}", batch_index, query,
        event_time->render_in_window(run_.session.get_dialect(), window));
    if (batch_index++ % batches_per_statement == 0) {
      queries_.push_back(rows);
    } else {
      queries_.back() += "\nunion all\n" + rows;
    }
  }
}

StagedTable ModelRebuild::evaluate_query(std::string_view suffix, const std::string& filter,
                                         const Columns& required_columns) const {
  const auto apply_filter = [&](const std::string& query) {
    return filter.empty() ? query
                          : fmt::format("select * from {} as whole where {}",
                                        parenthesize_query(query), parenthesize_query(filter));
  };
  Session& session = run_.session;
  if (settings_.strategy != Strategy::Microbatch) {
    const std::string query = apply_filter(queries_.front());
    return session.stage_query(
        run_.node.relation, suffix,
        required_columns.empty()
            ? query
            : fmt::format("select {} from {} as wide", render_column_list(required_columns),
                          parenthesize_query(query)));
  }
  // The first statement determines the column types, so the batch index is cast to a type that fits
  // later batches.
  StagedTable staged = session.stage_query(
      run_.node.relation, suffix,
      HelperNames(columns_).format_sql_template(
          "select {}, cast(_drumlin_batch as integer) as _drumlin_batch from {} as batches",
          render_column_list(columns_), parenthesize_query(apply_filter(queries_.front()))));
  const Columns columns = session.get_columns(staged.relation);
  for (const std::string& query : std::span(queries_).subspan(1)) {
    session.apply_step(
        InsertRows{.table = staged.relation,
                   .columns = columns,
                   .query = fmt::format("select {} from {} as batches", render_column_list(columns),
                                        parenthesize_query(apply_filter(query)))});
  }
  if (queries_.size() > 1) {
    staged.row_count = session.count_rows(staged.relation);
  }
  return staged;
}

/// If batches replace stored rows by key, keeps only each key's rows from its last batch. Under
/// `keep_latest_by`, the last batch only breaks ties.
StagedTable ModelRebuild::remove_superseded_rows(const StagedTable& rows) const {
  const Key key = parse_key(run_.get_config().unique_key);
  if (key.empty() || !run_.session.get_dialect().get_capabilities().keyed_microbatches) {
    return rows;
  }
  const std::vector<std::string> parts = render_key_expressions(key, columns_);
  std::vector<std::string> partition = parts;
  if (const std::optional<std::string>& order = settings_.keys.keep_latest_by) {
    partition.push_back(require_column("meta.keep_latest_by", *order, columns_).get_quoted_name());
  }
  return run_.session.stage_query(
      run_.node.relation, "__dbt_last_batch",
      HelperNames(columns_).format_sql_template(
          "select * from (select *, max(_drumlin_batch) over (partition by {}) as "
          "_drumlin_last from {}) as dated where _drumlin_batch = _drumlin_last or ({} is null)",
          join_strings(partition, ", "), rows.relation.render_name(),
          join_strings(parts, " is null and ")));
}

StagedTable ModelRebuild::apply_key_rules(StagedTable rows) const {
  if (settings_.strategy == Strategy::Microbatch) {
    rows = remove_superseded_rows(rows);
  }
  check_named_columns(run_.get_config(), settings_, columns_);
  KeyRules rules = settings_.keys;
  rules.duplicate_policy = rules.duplicate_policy == DuplicateKeyPolicy::Warn
                               ? DuplicateKeyPolicy::Allow
                               : rules.duplicate_policy;
  try {
    validate_keys(run_, rules, rows, columns_);
  } catch (Error& error) {
    error.message = "a rebuild would fail: " + error.message;
    throw;
  }
  return rows;
}

}  // namespace drumlin

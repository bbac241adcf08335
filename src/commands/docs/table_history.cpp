#include "commands/docs/table_history.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <ranges>

#include "adapter/count_cell.h"
#include "common/log.h"
#include "common/once.h"
#include "materialization/snapshot_settings.h"
#include "sql/data_type.h"
#include "state/batch_log.h"
#include "state/logic/fingerprint_store.h"
#include "state/records.h"
#include "state/runs.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

constexpr std::size_t max_published_writes = 60;

bool is_incremental(const Node& node) { return node.get_materialization() == "incremental"; }

/// The results of `read_recorded_writes`, by database and schema.
using WritesBySchema = OnceMap<std::pair<std::string, std::string>, Dict>;

/// Returns the `run` records of the schema of `table`, grouped by table.
Dict read_recorded_writes(Session& session, const Relation& table) {
  Dict by_table;
  for (const Record& record : read_schema_records(session, table, "run")) {
    if (!by_table.contains(record.table)) {
      by_table.set_value(record.table, List());
    }
    by_table.get_value(record.table)
        .as_list()
        .emplace_back(Dict{{"at", to_page_time(record.recorded_at)},
                           {"run", record.subject},
                           {"rebuild", is_rebuild_record(record.detail)},
                           {"counts", parse_run_counts(record.detail).to_dict()}});
  }
  return by_table;
}

Dict read_incremental_history(Session& session, const ModelConfig& config, const Relation& table,
                              WritesBySchema& writes_by_schema) {
  const Dict& writes_by_table = writes_by_schema[{table.database, table.schema}].get_or_compute(
      [&] { return read_recorded_writes(session, table); });
  const Value& writes =
      writes_by_table.get_value(get_recorded_table_name(session.get_dialect(), table));
  const List all_writes = writes.is_list() ? writes.as_list() : List();
  const std::span<const Value> latest =
      std::span(all_writes).last(std::min(all_writes.size(), max_published_writes));
  Dict history{{"rows", session.count_rows(table)}, {"writes", List(latest.begin(), latest.end())}};
  if (config.incremental.is_microbatch()) {
    if (const std::optional<Instant> end = BatchLog(session, table).get_written_until()) {
      history.set_value("written_until", to_page_time(*end));
    }
  }
  return history;
}

/// Adds `stale` and its reason to `histories`, for each incremental model whose records determine
/// it.
void add_staleness(const RunScope& scope, Warehouse& warehouse, std::vector<const Node*> nodes,
                   const Dict& histories) {
  std::erase_if(nodes, [&](const Node* node) {
    return !is_incremental(*node) || !histories.get_value(node->unique_id)["rows"].is_truthy();
  });
  if (nodes.empty()) {
    return;
  }
  try {
    Session session(warehouse);
    FingerprintStore fingerprints(scope, session, nodes);
    for (const Node* node : nodes) {
      if (fingerprints.is_current(*node)) {
        histories.get_value(node->unique_id).as_dict().set_value("stale", false);
      }
    }
    for (const StaleTable& table : fingerprints.find_stale_tables(session, nodes)) {
      histories.get_value(table.node->unique_id)
          .as_dict()
          .update_entries({{"stale", true}, {"reason", table.format_reason()}});
    }
  } catch (const Error& error) {
    emit_warning("Note", "The site cannot tell which tables are stale: " + error.message);
  }
}

/// Returns the smallest time unit that divides `span` into no more periods than a chart can show.
std::string_view choose_chart_period(Instant::duration span) {
  using namespace std::chrono;
  constexpr int max_period_count = 120;
  return span <= seconds(max_period_count)   ? "second"
         : span <= minutes(max_period_count) ? "minute"
         : span <= hours(max_period_count)   ? "hour"
         : span <= days(max_period_count)    ? "day"
         : span <= months(max_period_count)  ? "month"
                                             : "year";
}

/// Counts the versions that were opened and closed in each nonempty period.
Dict count_versions_by_period(Session& session, const SnapshotHistory& history) {
  const std::string changes = fmt::format(
      "(select cast({0} as {2}) as changed_at, 1 as opened, 0 as closed from {3} union all "
      "select cast({1} as {2}), 0, 1 from {3} where not ({4})) as changes",
      history.meta.valid_from.get_quoted_name(), history.meta.valid_to.get_quoted_name(),
      session.get_dialect().get_timestamp_type(), history.table.render_name(),
      history.render_is_current());
  const List time_range =
      session.execute_sql("select min(changed_at), max(changed_at) from " + changes).rows.at(0);
  const std::optional<Instant> first = to_instant(time_range[0]);
  const std::optional<Instant> last = to_instant(time_range[1]);
  if (!first || !last) {
    return {};
  }
  const std::string_view period = choose_chart_period(*last - *first);
  const QueryResult counts = session.execute_sql(
      fmt::format("select date_trunc('{}', changed_at), sum(opened), sum(closed) from {} "
                  "group by 1 order by 1",
                  period, changes));
  List periods;
  for (const List& row : counts.rows) {
    if (const std::optional<Instant> start = to_instant(row[0])) {
      periods.emplace_back(Dict{{"at", to_page_time(*start)},
                                {"opened", read_count_cell(row[1])},
                                {"closed", read_count_cell(row[2])}});
    }
  }
  return {{"period", period}, {"periods", std::move(periods)}};
}

Dict read_snapshot_history(NodeRun& run, const Relation& table) {
  const SnapshotSettings settings =
      read_snapshot_settings(run, "select * from " + table.render_name(), true);
  SnapshotHistory history{
      .table = table, .meta = settings.meta, .valid_to_current = settings.valid_to_current};
  const Columns columns = run.session.get_columns(table);
  for (Column* meta : {&history.meta.valid_from, &history.meta.valid_to}) {
    const Column* stored = find_column(columns, meta->name);
    if (stored == nullptr) {
      throw Error(fmt::format("its table has no column {}", meta->name));
    }
    *meta = *stored;
  }
  const List totals =
      run.session
          .execute_sql(fmt::format("select count(*), count(case when {} then 1 end) from {}",
                                   history.render_is_current(), table.render_name()))
          .rows.at(0);
  Dict document{{"rows", read_count_cell(totals[0])}, {"current", read_count_cell(totals[1])}};
  if (history.meta.valid_from.type.is_date_or_timestamp()) {
    document.update_entries(count_versions_by_period(run.session, history));
  }
  return document;
}

}  // namespace

Value to_page_time(Instant instant) {
  return std::chrono::duration<double, std::milli>(instant.time_since_epoch()).count();
}

Dict read_table_histories(const RunScope& scope, Warehouse& warehouse,
                          std::span<const Node* const> nodes, std::size_t threads) {
  std::vector<const Node*> history_nodes;
  std::ranges::copy_if(nodes, std::back_inserter(history_nodes), [](const Node* node) {
    return node->type == ResourceType::Snapshot || is_incremental(*node);
  });
  WritesBySchema writes_by_schema;
  std::mutex mutex;
  Dict histories;
  const auto read_node_history = [&](NodeRun& run) {
    const std::optional<Relation> table = run.session.find_relation(run.node.relation);
    Dict history =
        !table ? Dict{{"absent", true}}
        : is_incremental(run.node)
            ? read_incremental_history(run.session, run.get_config(), *table, writes_by_schema)
            : read_snapshot_history(run, *table);
    const std::scoped_lock lock(mutex);
    histories.set_value(run.node.unique_id, std::move(history));
  };
  const Task task{.action = read_node_history,
                  .connects_eagerly = false,
                  .creates_schemas = false,
                  .runs_hooks = false,
                  .shows_progress = false};
  const Execution execution = execute_schedule(
      scope, warehouse, make_unordered_schedule(history_nodes), task, {.threads = threads});
  for (const NodeResult& result : execution.report.results) {
    if (is_failure(result.get_status())) {
      emit_warning("Note", fmt::format("The site has no history for {}: {}", result.node->name,
                                       result.outcome.message));
    }
  }
  add_staleness(scope, warehouse, std::move(history_nodes), histories);
  return histories;
}

}  // namespace drumlin

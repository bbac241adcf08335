#include "materialization/microbatch_windows.h"

#include <fmt/format.h>

#include <algorithm>

#include "context/contract.h"
#include "materialization/phases.h"
#include "materialization/strategy.h"

namespace drumlin {
namespace {

/// Treats rows later than any that drumlin wrote as loaded by dbt, and as complete up to the
/// start of their last batch.
void mark_preexisting_rows(Session& session, const Node& node, const Relation& stored,
                           BatchSize size, Instant now, BatchLog& log) {
  const Relation table = node.relation.with_kind(RelationKind::Table);
  const Instant since = log.get_written_until().value_or(all_time.start);
  const Instant until = get_batch_start(now, size, 1);
  const EventTime event_time = resolve_event_time(session, node.config.get_parsed(),
                                                  table.render_name(), session.get_columns(table));
  const QueryResult found = session.execute_sql(fmt::format(
      "select max({}) from {} where {}", event_time.expression, stored.render_name(),
      event_time.render_in_window(session.get_dialect(), {.start = since, .end = until})));
  const std::vector<TimeWindow>& loaded_intervals = log.get_loaded_intervals().get_intervals();
  const Instant from = loaded_intervals.empty() ? all_time.start : loaded_intervals.back().end;
  const std::optional<Instant> latest = parse_instant_value(found.get_scalar());
  if (latest && get_batch_start(*latest, size) > from) {
    log.mark_preexisting({.start = from, .end = get_batch_start(*latest, size)});
  }
}

std::vector<TimeWindow> choose_windows(NodeRun& run, const NodePlan& plan, BatchLog& log) {
  const BatchSettings& batching = run.get_config().incremental.batches.get_value();
  const Invocation& invocation = run.get_invocation();
  const BatchSize size = batching.size;
  const Instant now = invocation.started_at;
  const auto get_sample_bound = [&](Instant TimeWindow::* bound) {
    return invocation.sample ? std::optional((*invocation.sample).*bound) : std::nullopt;
  };
  const auto start = invocation.event_time_start ? invocation.event_time_start
                                                 : get_sample_bound(&TimeWindow::start);
  const auto end =
      invocation.event_time_end ? invocation.event_time_end : get_sample_bound(&TimeWindow::end);
  const TimeWindow span{.start = start.value_or(batching.begin), .end = end.value_or(now)};
  if (plan.action != Action::Incremental) {
    log.mark_restarted(get_batch_start(span.start, size));
    // The table is created even if `begin` is in the future.
    return split_into_batches(
        {.start = span.start, .end = std::max(span.end, get_batch_start(span.start, size, 1))},
        size);
  }
  mark_preexisting_rows(run.session, run.node, plan.stored.value(), size, now, log);
  if (start) {
    return split_into_batches(span, size);
  }
  std::vector<TimeWindow> windows =
      find_due_batches(batching, log.get_loaded_intervals(), span.end);
  if (const auto regular_count = static_cast<std::size_t>(batching.lookback) + 1;
      windows.size() > regular_count) {
    run.outcome.notes.push_back(fmt::format("filled {} missed by earlier runs, from {}",
                                            format_batch_count(windows.size() - regular_count),
                                            format_batch_label(windows.front().start, size)));
  }
  return windows;
}

/// Returns the key by which `batch` also replaces stored rows outside its window, whose event
/// time has changed. `in_window` selects the stored rows of the window.
Key prepare_replaced_key(NodeRun& run, const IncrementalSettings& settings, PreparedBatch& batch,
                         KeyAnalysis analysis, const std::string& in_window) {
  if (const std::optional<std::string>& order = settings.keys.keep_latest_by) {
    const Key key = validate_stored_keys(run, settings.keys, std::move(analysis), batch).key;
    discard_superseded_rows(run.session, run.node, run.outcome.notes, key, *order, batch,
                            fmt::format("not coalesce({}, false)", in_window));
    return key;
  }
  Key key = parse_key(run.get_config().unique_key);
  if (key.empty() || !run.session.get_dialect().get_capabilities().keyed_microbatches) {
    return {};
  }
  apply_stored_collations(run.session, run.node, key, batch);
  analysis = analyze_key(run.session, batch.get_keyed_rows(), key);
  // Rows whose key is entirely null must not replace each other.
  return analysis.null_key_count > 0 ? key : analysis.key;
}

}  // namespace

std::vector<TimeWindow> select_windows(NodeRun& run, const NodePlan& plan, BatchLog& log) {
  const std::optional<BatchResults>& previous = run.previous_batches;
  std::vector<TimeWindow> windows =
      plan.extends_table() && previous && !previous->successful.empty()
          ? previous->failed
          : choose_windows(run, plan, log);
  if (run.get_invocation().empty && !windows.empty()) {
    windows = {windows.back()};
  }
  for (const TimeWindow& span : merge_windows(windows)) {
    log.mark_pending(span);
  }
  return windows;
}

std::vector<TimeWindow> merge_windows(const std::vector<TimeWindow>& windows) {
  IntervalSet spans;
  for (const TimeWindow& window : windows) {
    spans.add_interval(window);
  }
  return spans.get_intervals();
}

std::string format_batch_count(std::size_t count) {
  return fmt::format("{} batch{}", count, count == 1 ? "" : "es");
}

StagedWindow stage_window(NodeRun& run, TimeWindow window, const std::string& query) {
  Session& session = run.session;
  if (has_contract(run.node)) {
    check_contract(run.node, session, query);
  }
  PreparedBatch batch{
      .staged = stage_batch(
          run, render_clustered_query(run.session, run.get_config(), run.outcome.notes, query))};
  const Relation& staged = batch.staged.relation;
  reject_lossy_contract_values(run.session, run.node, staged);
  batch.columns = session.get_columns(staged);
  const EventTime event_time =
      resolve_event_time(run.session, run.get_config(), staged.render_name(), batch.columns);
  if (batch.staged.row_count == 0) {
    return {.window = window, .batch = std::move(batch)};
  }
  const List counts =
      session
          .execute_sql(fmt::format(
              "select count({}), count(case when {} then 1 end) from {}", event_time.expression,
              event_time.render_in_window(session.get_dialect(), window), staged.render_name()))
          .rows.at(0);
  if (const std::int64_t null_count = batch.staged.row_count - counts[0].as_int(); null_count > 0) {
    throw Error(fmt::format("event_time {} is null in {} of the batch, so no window holds them",
                            require_event_time(run.get_config()), format_count(null_count, "row")))
        .with_hint("give those rows a time, or filter them out in the model")
        .with_code(ErrorCode::NullEventTime);
  }
  const std::int64_t outside_count = batch.staged.row_count - counts[1].as_int();
  if (outside_count > 0) {
    session.apply_step(DeleteRows{
        .table = staged,
        .condition =
            fmt::format("not ({})", event_time.render_in_window(session.get_dialect(), window))});
    batch.staged.row_count -= outside_count;
  }
  return {.window = window, .batch = std::move(batch), .excluded_row_count = outside_count};
}

RowCounts replace_window(NodeRun& run, const TableWriter& writer,
                         const IncrementalSettings& settings, StagedWindow staged,
                         LookupIndexes& indexes) {
  PreparedBatch& batch = staged.batch;
  const KeyAnalysis analysis = validate_keys(run, settings.keys, batch.staged, batch.columns);
  batch.evolved = evolve_schema_for_batch(run, writer, settings, batch.staged, batch.columns);
  if (run.get_invocation().empty) {
    return {};
  }
  const EvolvedSchema& evolved = batch.evolved;
  const std::string in_window =
      resolve_event_time(run.session, run.get_config(), evolved.rows, evolved.shared)
          .render_in_window(run.session.get_dialect(), staged.window);
  indexes.prepare_for_batch(evolved.rows, batch.staged.row_count);
  const Key key = prepare_replaced_key(run, settings, batch, analysis, in_window);
  return apply_strategy(run, writer, settings, batch.staged,
                        {.table = run.node.relation.with_kind(RelationKind::Table),
                         .source = evolved.rows,
                         .columns = evolved.shared,
                         .key = key,
                         .predicates = settings.predicates,
                         .window_condition = in_window});
}

}  // namespace drumlin

#include "commands/plan/microbatch_preview.h"

#include <fmt/format.h>

#include "compiler/compile_node.h"
#include "compiler/translated_settings.h"
#include "materialization/microbatch_windows.h"
#include "materialization/phases.h"
#include "materialization/step_counts.h"
#include "sql/expression.h"

namespace drumlin {

MicrobatchPreview::MicrobatchPreview(NodeRun& run, const IncrementalSettings& settings,
                                     const NodePlan& plan)
    : run_(run),
      settings_(settings),
      plan_(plan),
      batch_size_(run.get_config().incremental.batches.get_value().size),
      batch_context_(run, batch_size_) {
  require_event_time(run.get_config());
  BatchLog log(run.session, run.node.relation);
  windows_ = select_windows(run, plan, log);
}

std::string MicrobatchPreview::compile_batch(TimeWindow window) {
  run_.context.set_incremental(plan_.action == Action::Incremental);
  batch_context_.enter_batch(window);
  const std::string query = render_query(run_);
  return run_.get_invocation().empty ? render_empty_query(query) : query;
}

RowCounts MicrobatchPreview::count_changes(TimeWindow window, const std::string& query) {
  Session& session = run_.session;
  if (plan_.extends_table()) {
    LookupIndexes no_indexes(session, run_.node.relation);
    return replace_window(run_, get_counting_writer(),
                          translate_incremental_settings(run_, settings_, query),
                          stage_window(run_, window, query), no_indexes);
  }
  const std::string rows = parenthesize_query(query);
  const std::string in_window =
      resolve_event_time(run_.session, run_.get_config(), rows, session.describe_query(query))
          .render_in_window(session.get_dialect(), window);
  return {.inserted =
              count_rows_from(session, fmt::format("{} as counted where {}", rows, in_window))};
}

}  // namespace drumlin

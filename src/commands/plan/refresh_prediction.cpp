#include "commands/plan/refresh_prediction.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/translation.h"
#include "compiler/compile_node.h"
#include "compiler/python_model.h"
#include "materialization/key_recomputation.h"
#include "materialization/seed.h"
#include "materialization/table_maintenance.h"
#include "materialization/table_writer.h"
#include "refresh/refresh_store.h"

namespace drumlin {
namespace {

bool is_replaced_relation(const NodePrediction& prediction) {
  const std::string_view kind = prediction.node->get_materialization();
  return prediction.failure_reason.empty() && !is_python_model(*prediction.node) &&
         (prediction.action == Action::Create || prediction.action == Action::Rebuild ||
          prediction.action == Action::ReloadSeed) &&
         (kind == "table" || kind == "view" || kind == "seed");
}

std::string render_tracked_query(NodeRun& run) {
  if (run.node.type == ResourceType::Seed) {
    return compute_seed_hash(run);
  }
  const std::string rendered = render_query(run);
  std::string query(strip_terminator(rendered, get_source_lexical_rules(run.session)));
  return run.get_config().has_hooks() || run.get_config().sql_header
             ? query
             : translate_query(run.session, query);
}

std::string describe_keys(const AffectedKeys& keys) {
  const bool has_buckets = std::ranges::any_of(
      keys.filters, [](const auto& filter) { return filter.render_bucket_filter != nullptr; });
  return has_buckets ? "the keys of " + format_count(keys.stored_row_count, "row") + " to recompute"
                     : format_count(keys.listed_key_count, "key") + " to recompute";
}

void predict_maintenance(NodeRun& run, TableMaintenance& maintenance, const Node* written_input,
                         bool counts_rows, NodePrediction& prediction) {
  try {
    const auto keys = maintenance.find_keys();
    if (!keys) {
      prediction.reason = keys.error();
    } else if (written_input != nullptr) {
      prediction.refresh = RefreshKind::Incremental;
      prediction.reason =
          fmt::format("unless what this run writes to {} makes a rebuild cheaper or necessary",
                      written_input->name);
    } else {
      if (counts_rows) {
        prediction.rows =
            get_counting_writer().write_rows(run.session, maintenance.stage_rows(*keys).steps);
      }
      prediction.refresh = RefreshKind::Incremental;
      prediction.reason = describe_keys(*keys);
    }
  } catch (const MaintenanceError& error) {
    prediction.reason = error.what();
  }
}

void predict_refresh(NodeRun& run, const Node* written_input, bool counts_rows,
                     NodePrediction& prediction) {
  const std::string_view kind = run.node.get_materialization();
  const std::string query = render_tracked_query(run);
  NodeRefresh refresh(run, query);
  std::optional<TableMaintenance> maintenance;
  if (kind == "table") {
    maintenance.emplace(run, refresh, query);
  }
  const RelationKind built_kind = kind == "view" ? RelationKind::View : RelationKind::Table;
  if (run.session.find_relation(run.node.relation).value_or(Relation()).kind != built_kind ||
      run.get_invocation().full_refresh) {
    return;  // `plan_node` has given the reason.
  }
  if (refresh.try_reuse() && (written_input == nullptr || kind == "view")) {
    prediction.refresh = RefreshKind::Reused;
    prediction.reason = "nothing that it depends on has changed";
    prediction.rows = prediction.rows.transform([](const RowCounts&) { return RowCounts(); });
  } else if (maintenance) {
    predict_maintenance(run, *maintenance, written_input, counts_rows, prediction);
  } else {
    prediction.reason = run.outcome.refresh_reason;
  }
  if (maintenance) {
    prediction.obstacles = maintenance->describe_obstacles();
  }
}

}  // namespace

const Node* RefreshPredictor::find_written_input(const Manifest& manifest, const Node& node) {
  for (const std::string& id : node.depends_on_nodes) {
    const Node* parent = manifest.find_node(id);
    if (parent == nullptr) {
      continue;
    }
    if (!written_nodes_.contains(parent)) {
      const bool is_transparent = parent->is_ephemeral() || parent->get_materialization() == "view";
      const Node* written = is_transparent ? find_written_input(manifest, *parent) : nullptr;
      written_nodes_[parent] = written;
    }
    if (const Node* written = written_nodes_.at(parent)) {
      return written;
    }
  }
  return nullptr;
}

void RefreshPredictor::refine_prediction(NodeRun& run, NodePrediction& prediction) {
  std::unique_lock lock(mutex_);
  const Node* written_input = find_written_input(run.scope.manifest, run.node);
  lock.unlock();
  if (is_replaced_relation(prediction)) {
    prediction.refresh = RefreshKind::Full;
    try {
      std::call_once(tracking_flag_, begin_change_tracking, std::cref(run.scope),
                     std::ref(run.session), nodes_);
      predict_refresh(run, written_input, counts_rows_, prediction);
    } catch (const Error& error) {
      run.session.check_cancellation();
      // Any other error may be due to an input that is not built yet.
      if (error.code == ErrorCode::UnmaintainableQuery && written_input == nullptr) {
        prediction.failure_reason = error.message;
      }
    }
  }
  lock.lock();
  written_nodes_[&run.node] = prediction.refresh != RefreshKind::Reused ? &run.node : written_input;
}

}  // namespace drumlin

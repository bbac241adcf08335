#include "cli/job.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/connection_prefetch.h"
#include "adapter/read_only.h"
#include "adapter/substitute_warehouse.h"
#include "artifacts/manifest_file.h"
#include "artifacts/recent_runs.h"
#include "artifacts/run_results.h"
#include "cli/audit_schedule.h"
#include "cli/command.h"
#include "common/parallel.h"
#include "common/row_values.h"
#include "execution/auditor.h"
#include "execution/cancellation.h"
#include "execution/node_actions.h"
#include "reporting/event_log.h"
#include "reporting/preview.h"
#include "reporting/summary.h"
#include "state/logic/ancestry.h"

namespace drumlin {
namespace {

/// Returns a warehouse that rejects every connection because `flag` is set.
std::unique_ptr<Warehouse> make_unreachable_warehouse(const Target& target, std::string_view flag) {
  return std::make_unique<SubstituteWarehouse>(
      target.adapter->dialect, [flag]() -> std::unique_ptr<Connection> {
        throw Error(fmt::format("cannot connect to the warehouse because {} is set", flag));
      });
}

/// Loads the project and sets `warehouse` to its target's warehouse, which opens during parsing.
const Workspace& load_workspace_and_warehouse(CommandContext& context, WarehouseAccess access,
                                              std::unique_ptr<Warehouse>& warehouse) {
  std::jthread prefetch_thread;
  return context.load_workspace([&](const Project& project) {
    warehouse = context.get_options().get_value("introspect") == Value(false)
                    ? make_unreachable_warehouse(project.target, "--no-introspect")
                : access == WarehouseAccess::Offline
                    ? make_unreachable_warehouse(project.target, "--offline")
                : access == WarehouseAccess::ReadOnly ? make_read_only_warehouse(project.target)
                                                      : make_warehouse(project.target);
    if (access == WarehouseAccess::ReadWrite || access == WarehouseAccess::ReadOnly) {
      prefetch_thread = prefetch_connection(*warehouse, project.target);
    }
  });
}

/// The journal is opened before the project is parsed, so that after a parse failure `retry` does
/// not use the results of the previous command.
std::unique_ptr<Journal> open_journal(const Options& options) {
  if (options.get_target_directory().empty()) {
    return nullptr;
  }
  return std::make_unique<Journal>(options.get_target_directory(), options.get_invocation(),
                                   options.retry_state.get());
}

const PendingNodes* get_resumed_nodes(const Options& options) {
  return options.retry_state && options.retry_state->nodes ? &*options.retry_state->nodes : nullptr;
}

void add_seed_preview(Session& session, const Node& node, Notes& notes) {
  constexpr std::size_t row_limit = 10;
  const std::string query = render_preview_query("select * from " + node.relation.render_name(),
                                                 row_limit, session.get_dialect());
  const std::string preview = format_preview_table(session.execute_sql(query));
  register_row_values(preview);
  notes.emplace_back(preview);
}

}  // namespace

Job::Job(CommandContext& context, ArtifactLevel artifact_level, WarehouseAccess access)
    : context_(context),
      writes_manifest_(artifact_level != ArtifactLevel::None),
      writes_results_(artifact_level >= ArtifactLevel::Results &&
                      get_options().get_bool("write_json")),
      journal_(artifact_level == ArtifactLevel::Journal ? open_journal(get_options()) : nullptr),
      workspace_(load_workspace_and_warehouse(context, access, warehouse_)),
      scope_{.project = workspace_.project, .manifest = workspace_.manifest} {}

RunSettings Job::get_run_settings() const {
  const Options& options = get_options();
  const int threads =
      options.get_bool("single_threaded") ? 1 : std::max(get_project().target.threads, 1);
  constexpr std::int64_t max_line_width = 1000;
  return {
      .threads = static_cast<std::size_t>(threads),
      .line_width = static_cast<std::size_t>(
          std::clamp<std::int64_t>(options.get_value("printer_width").as_int(), 1, max_line_width)),
      .fail_fast = options.get_bool("fail_fast"),
      .skip_after_failed_start_hook = get_project().get_flag("skip_nodes_if_on_run_start_fails")};
}

std::vector<NodeIndex> Job::select_node_indexes(std::vector<ResourceType> types) const {
  const PendingNodes* resumed = get_resumed_nodes(get_options());
  if (resumed == nullptr) {
    return context_.select_node_indexes(std::move(types), warehouse_.get());
  }
  std::vector<NodeIndex> selected;
  for (const auto& [id, pending] : *resumed) {
    if (const Node* node = workspace_.manifest.find_node(id)) {
      selected.push_back(workspace_.graph.get_index(*node));
    } else {
      report_event(Level::Info, "Note", id + " is no longer in the project, so it is not retried");
    }
  }
  std::ranges::sort(selected);
  return selected;
}

std::vector<const Node*> Job::get_nodes(std::span<const NodeIndex> indexes) const {
  std::vector<const Node*> nodes;
  for (const NodeIndex index : indexes) {
    nodes.push_back(&workspace_.graph.get_node(index));
  }
  return nodes;
}

std::filesystem::path Job::get_state_directory() const {
  for (const std::string_view key : {"defer_state", "state"}) {
    if (const auto directory = get_options().get_project_path(key)) {
      return *directory;
    }
  }
  throw Error("--state or --defer-state are required for deferral, but neither was provided");
}

void Job::prepare_scope(std::span<const Node* const> nodes) {
  const Options& options = get_options();
  if (options.get_bool("defer")) {
    const auto saved = std::make_shared<const SavedManifest>(options.get_project_directory() /
                                                             get_state_directory());
    scope_.deferred = read_saved_relations(get_project(), *saved);
    scope_.find_defer_relation = [saved](const Node& node) {
      return read_defer_relation(*saved, node);
    };
  }
  for (const Node* node : nodes) {
    scope_.selected.push_back(node->unique_id);
    if (const auto saved = scope_.deferred.find(node->unique_id); saved != scope_.deferred.end()) {
      Relation relation = saved->second;
      scope_.deferred.erase(node->unique_id);
      scope_.deferred.emplace(get_selected_node_key(*node), std::move(relation));
    }
  }
}

const RunReport& Job::run_nodes(const Schedule& schedule, const Task& task) {
  const Options& options = get_options();
  const std::vector<const Node*> nodes = schedule.get_nodes();
  if (nodes.empty() &&
      !(get_resumed_nodes(options) != nullptr && options.retry_state->has_pending_hooks)) {
    emit_warning("NothingToDo",
                 "Nothing to do. Try checking your model configs and model specification args");
    if (journal_ && journal_->is_open()) {
      journal_->record_plan(nodes);
      journal_->record_hooks_end();
    } else if (journal_) {
      writes_results_ = false;  // they would supersede the journal of a concurrent command
    }
    return execution_.report;
  }

  prepare_scope(nodes);
  if (writes_manifest_ && options.get_string("log_format") == "json") {
    // Event consumers, such as Cosmos's watcher, look up nodes in the manifest during the run.
    context_.write_manifest();
  }
  RunSettings run_settings = get_run_settings();
  run_settings.journal = journal_.get();
  run_settings.resumed_nodes = get_resumed_nodes(options);
  if (task.shows_progress) {
    report_concurrency(get_project(), run_settings.threads, nodes.size());
  }
  execution_ = execute_schedule(scope_, *warehouse_, schedule, task, run_settings);
  return execution_.report;
}

int Job::finish_run() {
  // Closing a database can take as long as writing the artifacts, and the two share no state.
  run_in_parallel(2, [&](std::size_t part) {
    if (part == 0) {
      warehouse_.reset();
      return;
    }
    if (writes_results_) {
      write_run_results(get_project(), execution_.report);
      archive_run_results(get_project());
      if (journal_) {
        journal_->remove_if_complete();
      }
    }
    if (writes_manifest_) {
      context_.write_manifest(execution_.compiled_code);
    }
  });
  if (is_interrupted()) {
    return exit_not_completed;
  }
  return execution_.report.is_successful() ? exit_success : exit_node_failed;
}

int Job::finish_with_summary() {
  const RunReport& run = execution_.report;
  // The summary is shown even if an artifact cannot be written, since the nodes have run.
  const auto print_summary = [&] {
    if (!run.results.empty()) {
      report_duration(run);
      report_summary(get_project(), run, is_interrupted());
    }
  };
  try {
    const int exit_code = finish_run();
    print_summary();
    return exit_code;
  } catch (const Error&) {
    print_summary();
    throw;
  }
}

int Job::finish_or_fail(const std::function<void()>& report_results) {
  if (finish_run() == exit_success) {
    report_results();
    return exit_success;
  }
  const std::vector<NodeResult>& results = execution_.report.results;
  const auto first_failure = std::ranges::find_if(results, is_failure, &NodeResult::get_status);
  report_fatal_error(is_interrupted() || first_failure == results.end()
                         ? "Exited because of keyboard interrupt"
                         : first_failure->outcome.message);
  return exit_not_completed;
}

int build_selected_nodes(CommandContext& context, std::vector<ResourceType> types,
                         Schedule (*build_schedule)(const Graph&, std::span<const NodeIndex>)) {
  Job job(context);
  auto [schedule, audits] = build_audited_schedule(job, std::move(types), build_schedule);
  Auditor auditor(std::move(audits));
  const auto action = [&auditor, shows_seeds = job.get_options().get_bool("show")](NodeRun& run) {
    auditor.build_with_audit(run, build_node);
    if (shows_seeds && run.node.type == ResourceType::Seed) {
      add_seed_preview(run.session, run.node, run.outcome.notes);
    }
  };
  job.run_nodes(
      schedule,
      {.action = action, .tracks_changes = true, .take_precomputed_result = [&](const Node& node) {
         return auditor.take_result(node);
       }});
  return job.finish_with_summary();
}

}  // namespace drumlin

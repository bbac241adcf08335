#include "execution/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <shared_mutex>

#include "adapter/python_runner.h"
#include "common/parallel.h"
#include "compiler/python_model.h"
#include "execution/cancellation.h"
#include "execution/project_hooks.h"
#include "execution/query_comment.h"
#include "execution/work_queue.h"
#include "materialization/drop_policy.h"
#include "materialization/logic_tracking.h"
#include "materialization/materialize.h"
#include "refresh/refresh_store.h"
#include "reporting/event_log.h"
#include "reporting/live_progress.h"
#include "reporting/progress.h"

namespace drumlin {
namespace {

/// Calls `Session::start_node` on construction and `Session::end_node` on destruction.
class NodeScope {
 public:
  NodeScope(Session& session, std::string name, QueryComment comment) : session_(session) {
    session_.start_node(std::move(name), std::move(comment));
  }
  NodeScope(const NodeScope&) = delete;
  NodeScope& operator=(const NodeScope&) = delete;
  ~NodeScope() { session_.end_node(); }

 private:
  Session& session_;
};

NodeResult make_node_result(const Node& node) {
  const Instant start = get_current_time();
  return {.node = &node,
          .started_at = start,
          .finished_at = start,
          .thread = get_current_thread_name()};
}

NodeResult make_skipped_result(const Node& node, std::string reason = "") {
  NodeResult result = make_node_result(node);
  result.outcome = {.status = Status::Skipped, .message = std::move(reason)};
  return result;
}

bool should_skip_children(const NodeResult& result) {
  return is_failure(result.get_status()) && !result.node->config.get_parsed().continues_on_error;
}

class Executor {
 public:
  Executor(const RunScope& scope, Warehouse& warehouse, const Schedule& schedule, const Task& task,
           const RunSettings& settings)
      : scope_(scope),
        warehouse_(warehouse),
        schedule_(schedule),
        task_(task),
        settings_(settings),
        nodes_(schedule.get_nodes()),
        total_count_(nodes_.size() - std::ranges::count_if(nodes_, &Node::is_ephemeral)),
        commenter_(scope.project),
        progress_(scope.project, fit_line_width(settings.line_width), task.shows_progress),
        live_progress_(total_count_, task.shows_progress) {}

  Execution run_schedule() {
    const Instant start = get_current_time();
    prepare_run();
    const bool hooks_passed = run_hooks("on-run-start");
    run_nodes(!hooks_passed && settings_.skip_after_failed_start_hook);
    if (task_.creates_schemas) {
      run_in_main_session(finish_logic_tracking);
    }
    if (!is_interrupted() && run_hooks("on-run-end") && hooks_passed &&
        settings_.journal != nullptr) {
      settings_.journal->record_hooks_end();
    }
    if (task_.tracks_changes) {
      run_in_main_session(finish_change_tracking);
    }
    execution_.report.elapsed_seconds = NodeResult::get_seconds_between(start, get_current_time());
    return std::move(execution_);
  }

 private:
  /// Sessions connect on first use, so an unused one costs nothing.
  Session& get_session(std::size_t index) {
    while (sessions_.size() <= index) {
      sessions_.emplace_back(warehouse_);
    }
    return sessions_[index];
  }

  void prepare_run() {
    Session& first = get_session(0);
    if (task_.connects_eagerly) {
      first.get_connection();
    }
    if (settings_.journal != nullptr) {
      settings_.journal->record_plan(nodes_);
    }
    install_interrupt_handlers();
    if (task_.creates_schemas) {
      const Cancellation cancellation({&first});
      const NodeScope scope(first, main_connection_name, commenter_.build_comment(nullptr));
      prepare_warehouse(scope_, first, nodes_);
      begin_logic_tracking(scope_, first, nodes_);
      if (task_.tracks_changes) {
        begin_change_tracking(scope_, first, nodes_);
      }
    }
  }

  /// Calls `action` even if the run was cancelled.
  void run_in_main_session(void (*action)(const RunScope&, Session&)) {
    Session& last = get_session(get_session(0).is_cancelled() ? sessions_.size() : 0);
    const NodeScope scope(last, main_connection_name, commenter_.build_comment(nullptr));
    action(scope_, last);
  }

  /// Returns true if all hooks of `kind` passed. Hooks use a separate session, so that their
  /// session settings affect no node, rather than only the nodes of one worker.
  bool run_hooks(std::string_view kind) {
    const auto hooks =
        task_.runs_hooks ? get_project_hooks(scope_.manifest, kind) : std::vector<const Node*>();
    if (hooks.empty()) {
      return true;
    }
    const bool is_end_hook = kind == "on-run-end";
    const Dict context_variables =
        is_end_hook
            ? build_end_hook_context(
                  scope_.project.invocation, execution_.report.results,
                  task_.measurements != nullptr ? *task_.measurements : FreshnessMeasurements())
            : Dict{};
    Session hook_session(warehouse_);
    const Cancellation cancellation({&hook_session});
    bool passed = true;
    ProgressPosition position{.total = hooks.size()};
    for (const Node* hook : hooks) {
      ++position.index;
      std::exception_ptr render_error;
      const auto action = [&](NodeRun& run) {
        try {
          run_project_hook(run, context_variables);
        } catch (const Error&) {
          render_error = run.outcome.compiled_code ? nullptr : std::current_exception();
          throw;
        }
      };
      NodeResult result = !passed ? make_skipped_result(*hook, get_hook_name(*hook) + " skipped")
                                  : run_node(*hook, hook_session, position, Status::Error, action);
      if (render_error && !is_end_hook && !is_interrupted()) {
        // As in dbt, regardless of flags: projects raise an error here to prevent a run.
        std::rethrow_exception(render_error);
      }
      passed = result.get_status() == Status::Success;
      result.outcome.failures = passed ? 0 : 1;
      result.thread = "main";
      live_progress_.on_node_end(result);
      progress_.report_node_end(result, position);
      store_result(std::move(result));
    }
    return passed;
  }

  void run_nodes(bool skip_all) {
    const bool fail_fast = settings_.fail_fast || task_.stops_at_failure;
    std::vector<Session*> sessions(std::min(settings_.threads, nodes_.size()));
    for (std::size_t index = 0; index < sessions.size(); ++index) {
      sessions[index] = &get_session(index);
    }
    WorkQueue queue(schedule_, sessions.size() > 1 && !settings_.fail_fast ? Priority::LongestChain
                                                                           : Priority::Shallowest);
    Cancellation cancellation(sessions);
    run_workers(sessions.size(), [&](std::size_t index) {
      set_current_thread_name(fmt::format("Thread-{}", index + 1));
      while (const auto work_item = queue.take_item()) {
        NodeResult result = process_node(*work_item->node, *sessions[index], cancellation,
                                         work_item->is_blocked || skip_all);
        const bool should_stop = fail_fast && is_failure(result.get_status());
        const bool blocks_downstream =
            task_.failure_skips_downstream && should_skip_children(result);
        store_result(std::move(result));
        if (should_stop) {
          cancellation.request_cancellation();
        }
        queue.finish_item(*work_item, blocks_downstream);
      }
    });
  }

  NodeResult process_node(const Node& node, Session& session, const Cancellation& cancellation,
                          bool is_blocked) {
    std::optional<NodeResult> precomputed_result =
        task_.take_precomputed_result ? task_.take_precomputed_result(node) : std::nullopt;
    const bool is_cancelled = !precomputed_result && cancellation.is_requested();
    const PendingNode pending = get_pending_state(node);
    const ProgressPosition position{
        .index = node.is_ephemeral() || is_cancelled ? 0 : ++started_count_, .total = total_count_};
    NodeResult result;
    if (precomputed_result) {
      result = std::move(*precomputed_result);
      if (result.get_status() != Status::Skipped) {
        const NodeInfoScope info(build_node_info(result, false));
        progress_.report_node_start(result, position);
      }
    } else if (is_cancelled) {
      result = make_skipped_result(
          node, is_interrupted() ? "Skipping due to an interrupt" : "Skipping due to fail_fast");
    } else if (is_blocked) {
      result = make_skipped_result(node, find_ephemeral_parent_error(node));
    } else {
      std::shared_lock shared_access(warehouse_access_, std::defer_lock);
      std::unique_lock exclusive_access(warehouse_access_, std::defer_lock);
      needs_exclusive_access(node) ? exclusive_access.lock() : shared_access.lock();
      result = run_node(node, session, position, task_.error_status,
                        [&](NodeRun& run) { run_action(run, pending); });
    }
    if (!result.outcome.batches && result.get_status() != Status::Success) {
      result.outcome.batches = pending.batches;
    }
    // The cancelled statement may have been one that follows the node's commit.
    const bool is_in_doubt =
        result.get_status() == Status::Error &&
        (cancellation.is_requested() || result.outcome.error_code == ErrorCode::OutcomeUnknown);
    if (settings_.journal != nullptr && !node.is_ephemeral() && !is_cancelled && !is_in_doubt) {
      settings_.journal->record_node_end(result);
    }
    if (position.index > 0) {
      live_progress_.on_node_end(result);
      progress_.report_node_end(result, position);
    }
    return result;
  }

  bool needs_exclusive_access(const Node& node) const {
    const PythonRunner* runner = warehouse_.get_python_runner();
    return is_python_model(node) && runner != nullptr && runner->needs_exclusive_access();
  }

  /// An ephemeral model has no entry in run_results.json, so its children report its error.
  std::string find_ephemeral_parent_error(const Node& node) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& parent : node.depends_on_nodes) {
      if (const auto found = ephemeral_failures_.find(parent); found != ephemeral_failures_.end()) {
        return found->second;
      }
    }
    return "";
  }

  PendingNode get_pending_state(const Node& node) const {
    if (settings_.resumed_nodes == nullptr) {
      return {};
    }
    const auto found = settings_.resumed_nodes->find(node.unique_id);
    return found != settings_.resumed_nodes->end() ? found->second : PendingNode{};
  }

  void run_action(NodeRun& run, const PendingNode& pending) {
    if (run.node.has_relation() && task_.creates_schemas) {
      if (!pending.started_by.empty() &&
          is_committed_by(run.session, run.node, pending.started_by, pending.started_at)) {
        run.outcome.message = "already committed";
        run.outcome.notes.emplace_back(
            "the stopped run wrote its rows; any hook that follows the commit may not have run");
        return;
      }
      if (settings_.journal != nullptr) {
        settings_.journal->record_node_start(run.node);
      }
    }
    // If no batch succeeded, the model starts from scratch, and may still need its full refresh.
    if (pending.batches && !pending.batches->successful.empty() &&
        !pending.batches->failed.empty()) {
      run.previous_batches = pending.batches;
    }
    task_.action(run);
  }

  NodeResult run_node(const Node& node, Session& session, ProgressPosition position,
                      Status error_status, const std::function<void(NodeRun&)>& action) {
    NodeResult result = make_node_result(node);
    const NodeInfoScope info(build_node_info(result, false));
    if (position.index > 0) {
      live_progress_.on_node_start(node);
      progress_.report_node_start(result, position);
    }
    NodeRun run(scope_, node, session);
    try {
      const NodeScope scope(session, node.unique_id, commenter_.build_comment(&node));
      session.set_node_config(node.config);
      session.set_drop_policy(make_drop_policy(run));
      action(run);
      run.outcome.query_id = session.get_main_query_id();
    } catch (const std::exception&) {
      run.outcome.status = error_status;
      const Error error = get_current_error();
      run.outcome.message = describe_failure(error, &node);
      run.outcome.error_code = error.code;
      run.outcome.rows_affected.reset();
      run.outcome.row_counts.reset();
      run.outcome.refresh = RefreshKind::None;
    }
    result.outcome = std::move(run.outcome);
    result.finished_at = get_current_time();
    return result;
  }

  void store_result(NodeResult result) {
    const Node& node = *result.node;
    const std::scoped_lock lock(mutex_);
    if (result.outcome.compiled_code) {
      execution_.compiled_code[node.unique_id] = mask_secrets(*result.outcome.compiled_code);
    }
    if (node.is_ephemeral() && result.get_status() != Status::Success &&
        !result.outcome.message.empty()) {
      ephemeral_failures_[node.unique_id] = result.outcome.message;
      result.is_listed = task_.reports_ephemeral;
    }
    if (!node.is_ephemeral() || is_failure(result.get_status()) || task_.reports_ephemeral) {
      execution_.report.results.push_back(std::move(result));
    }
  }

  const RunScope& scope_;
  Warehouse& warehouse_;
  const Schedule& schedule_;
  const Task& task_;
  const RunSettings& settings_;
  const std::vector<const Node*> nodes_;
  const std::size_t total_count_;
  const QueryCommenter commenter_;
  const ProgressReporter progress_;
  LiveProgress live_progress_;
  std::deque<Session> sessions_;
  std::atomic<std::size_t> started_count_ = 0;
  std::shared_mutex warehouse_access_;
  std::mutex mutex_;
  Execution execution_;
  StringMap<std::string> ephemeral_failures_;
};

}  // namespace

Execution execute_schedule(const RunScope& scope, Warehouse& warehouse, const Schedule& schedule,
                           const Task& task, const RunSettings& settings) {
  return Executor(scope, warehouse, schedule, task, settings).run_schedule();
}

}  // namespace drumlin

#include "execution/auditor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/hash.h"
#include "materialization/audit.h"
#include "reporting/event_log.h"
#include "reporting/progress.h"
#include "testing/failing_rows.h"
#include "testing/test_runners.h"
#include "testing/test_support.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Makes `name` safe for use in a file name, without dots. Appends a hash if `name` had to be
/// changed or truncated.
std::string sanitize_file_name_part(const std::string& name) {
  constexpr std::size_t max_length = 100;
  std::string part = name.substr(0, max_length);
  std::ranges::replace_if(
      part,
      [](unsigned char character) { return std::isalnum(character) == 0 && character != '-'; },
      '_');
  return part == name ? part : fmt::format("{}_{}", part, compute_md5_hex(name).substr(0, 8));
}

/// Returns the common prefix of the names of the failing-row files of `node`.
std::string get_audit_file_prefix(const Project& project, const Node& node) {
  const std::string version = node.version.has_value() ? "_v" + node.version.to_str() : "";
  const std::string package =
      node.package == project.get_root_package().name ? "" : node.package + "-";
  return sanitize_file_name_part(package + node.name + version) + ".";
}

fs::path get_audit_directory(const Project& project) { return project.target_dir / "audit"; }

void remove_previous_audit_files(const Project& project, const Node& node) {
  const std::string prefix = get_audit_file_prefix(project, node);
  std::error_code ignored_error;
  for (const fs::path& file : fs::directory_iterator(get_audit_directory(project), ignored_error)) {
    if (file.filename().string().starts_with(prefix) && file.extension() == ".csv") {
      fs::remove(file, ignored_error);
    }
  }
}

/// Runs the tests of one audited node inside its transaction, and stores their failures afterwards.
class AuditRun {
 public:
  AuditRun(NodeRun& run, std::span<const Node* const> tests)
      : run_(run), session_(run.session), tests_(tests) {}

  /// Throws if any test fails. Called again if the node is retried.
  void run_tests() {
    test_runs_.clear();
    const std::string_view guard_statement =
        session_.get_dialect().get_capabilities().error_recovery_setup_sql;
    if (session_.is_in_transaction() && !guard_statement.empty()) {
      session_.execute_sql(guard_statement, 0);
    }
    for (const Node* test : tests_) {
      TestRun& test_run = test_runs_.emplace_back();
      test_run.result = {
          .node = test, .started_at = get_current_time(), .thread = get_current_thread_name()};
      const NodeInfoScope info(build_node_info(test_run.result, false));
      run_test(test_run);
      test_run.result.finished_at = get_current_time();
    }
    if (get_failed_test_names().empty()) {
      return;
    }
    for (TestRun& test_run : test_runs_) {
      if (!is_transaction_aborted_ && test_run.has_pending_store &&
          test_run.result.get_status() != Status::Fail) {
        save_failing_rows(test_run);
      }
    }
    throw make_audit_error();
  }

  /// Stores the failures that could not be stored while the transaction was open.
  void store_failures(bool is_published) {
    for (TestRun& test_run : test_runs_) {
      Outcome& outcome = test_run.result.outcome;
      if (!test_run.has_pending_store) {
        continue;
      }
      const std::optional<Error> error =
          capture_error([&] { store_test_failures(test_run, is_published); });
      if (error && is_published) {
        outcome.status = Status::Error;
        outcome.message = describe_failure(*error, test_run.result.node);
      } else if (error) {
        outcome.notes.push_back("its failures were not stored: " + error->message);
      }
    }
  }

  std::vector<std::string> get_failed_test_names() const {
    std::vector<std::string> names;
    for (const TestRun& test_run : test_runs_) {
      if (is_failure(test_run.result.get_status())) {
        names.push_back(test_run.result.node->name);
      }
    }
    return names;
  }

  std::vector<NodeResult> get_results() const {
    std::vector<NodeResult> all(test_runs_.size());
    std::ranges::transform(test_runs_, all.begin(), &TestRun::result);
    return all;
  }

 private:
  struct TestRun {
    NodeResult result;
    bool has_pending_store = false;
    std::optional<QueryResult> rows;  ///< Copied for `store_failures`, to outlive the rollback.
    std::string file;  ///< A phrase for the error message that gives the path of the failing rows.
  };

  std::optional<Error> capture_error(const std::function<void()>& action) {
    try {
      action();
      return std::nullopt;
    } catch (const Error& error) {
      is_transaction_aborted_ = is_transaction_aborted_ || !recover_from_query_error(session_);
      return error;
    }
  }

  void run_test(TestRun& test_run) {
    const Node& test = *test_run.result.node;
    if (is_transaction_aborted_) {
      test_run.result.outcome = {
          .status = Status::Skipped,
          .message = "an error in another test ended the audit's transaction"};
      return;
    }
    // Storing failures commits, so it is deferred until the transaction ends.
    const bool defers_store =
        session_.is_in_transaction() && should_store_failures(test, run_.get_invocation());
    const std::optional<Node> test_without_store =
        defers_store ? std::optional(with_stored_failures(test, false)) : std::nullopt;
    NodeRun run(run_.scope, test_without_store ? *test_without_store : test, session_);
    if (const std::optional<Error> error = capture_error([&] { run_data_test(run); })) {
      run.outcome.status = Status::Error;
      run.outcome.message = describe_failure(*error, &test);
    }
    test_run.result.outcome = std::move(run.outcome);
    test_run.has_pending_store = defers_store && test_run.result.get_status() != Status::Error;
    if (test_run.result.get_status() == Status::Fail) {
      save_failing_rows(test_run);
    }
  }

  void save_failing_rows(TestRun& test_run) {
    // Enable `store_failures`, because a test such as `not_null` then selects all columns.
    const Node test = with_stored_failures(*test_run.result.node, true);
    NodeRun run(run_.scope, test, session_);
    const std::optional<Error> error = capture_error([&] {
      const std::string query = compile_failing_rows_query(run, "rows");
      if (test_run.has_pending_store) {
        test_run.rows = copy_failing_rows(session_, query);
      }
      if (test_run.result.get_status() == Status::Fail) {
        const fs::path path = get_failure_file_path(test);
        const bool is_complete = write_failing_rows(session_, query, path);
        test_run.file =
            fmt::format("{} failing rows are in {}", is_complete ? "its" : "the first of its",
                        path.lexically_proximate(run_.get_invocation().project_dir).string());
      }
    });
    if (error) {
      test_run.result.outcome.notes.push_back("its failing rows were not saved: " + error->message);
    }
  }

  /// Uses the unique id of `test` if another test has the same name.
  fs::path get_failure_file_path(const Node& test) const {
    const Project& project = run_.scope.project;
    const bool has_duplicate_name = std::ranges::count_if(tests_, [&](const Node* other) {
                                      return equals_ignoring_case(other->name, test.name);
                                    }) > 1;
    return get_audit_directory(project) /
           fmt::format("{}{}.csv", get_audit_file_prefix(project, run_.node),
                       sanitize_file_name_part(has_duplicate_name ? test.unique_id : test.name));
  }

  void store_test_failures(const TestRun& test_run, bool is_published) {
    if (is_published) {
      NodeRun run(run_.scope, *test_run.result.node, session_);
      store_failing_rows(run, compile_failing_rows_query(run));
    } else if (test_run.rows) {
      // Store a table even if the config requests a view, which could not show rolled-back rows.
      const Node test = with_stored_failures(*test_run.result.node, true);
      NodeRun run(run_.scope, test, session_);
      store_copied_rows(run, *test_run.rows);
    } else {
      throw Error(fmt::format("{} failed before the failing rows were read", run_.node.name));
    }
  }

  Error make_audit_error() const {
    std::string message =
        fmt::format("{} failed its audit, so nothing was published", run_.node.name);
    for (const TestRun& test_run : test_runs_) {
      if (is_failure(test_run.result.get_status())) {
        message +=
            fmt::format("\ntest {} {}{}", test_run.result.node->name,
                        test_run.result.get_status() == Status::Fail ? "failed" : "could not run",
                        test_run.file.empty() ? "" : ": " + test_run.file);
      }
    }
    return Error(message).with_hint("fix the rows or the test, then run `drumlin retry`");
  }

  NodeRun& run_;
  Session& session_;
  std::span<const Node* const> tests_;
  std::vector<TestRun> test_runs_;
  bool is_transaction_aborted_ =
      false;  ///< An error aborted the transaction and discarded the batch.
};

bool may_send_ddl(const Project& project, const Node& test) {
  return should_store_failures(test, project.invocation) ||
         project.macros.find_materialization(test.package, test.get_materialization()) != nullptr;
}

}  // namespace

void Auditor::build_with_audit(NodeRun& run, const std::function<void(NodeRun&)>& action) {
  const auto found = plan_.find(&run.node);
  if (found == plan_.end()) {
    action(run);
    return;
  }
  const NodeAudit& node_audit = found->second;
  if (node_audit.rejection) {
    throw Error(*node_audit.rejection);
  }
  if (run.node.has_relation()) {
    remove_previous_audit_files(run.scope.project, run.node);
  }
  node_audit.tests.empty() ? action(run) : build_audited_node(run, node_audit, action);
  run.outcome.notes.append_range(node_audit.notes);
}

void Auditor::build_audited_node(NodeRun& run, const NodeAudit& node_audit,
                                 const std::function<void(NodeRun&)>& action) {
  AuditRun audit_run(run, node_audit.tests);
  Audit audit{.run_tests = [&] { audit_run.run_tests(); },
              .executes_ddl = std::ranges::any_of(node_audit.tests, [&](const Node* test) {
                return may_send_ddl(run.scope.project, *test);
              })};
  const auto finish_audit = [&](bool is_published) {
    run.audit = nullptr;
    audit_run.store_failures(is_published);
    const std::scoped_lock lock(mutex_);
    for (NodeResult& result : audit_run.get_results()) {
      if (const auto test_entry = plan_.find(result.node); test_entry != plan_.end()) {
        result.outcome.notes.append_range(test_entry->second.notes);
      }
      results_.emplace(result.node, std::move(result));
    }
  };
  run.audit = &audit;
  try {
    action(run);
  } catch (const std::exception&) {
    if (const std::vector<std::string> failed = audit_run.get_failed_test_names();
        !failed.empty()) {
      run.outcome.notes.push_back("publication blocked by " + join_strings(failed, ", "));
    }
    finish_audit(false);
    throw;
  }
  if (const std::size_t count = audit_run.get_results().size(); count > 0) {
    run.outcome.notes.push_back("audited by " +
                                format_count(static_cast<long long>(count), "test"));
  }
  finish_audit(true);
}

std::optional<NodeResult> Auditor::take_result(const Node& node) {
  const std::scoped_lock lock(mutex_);
  auto entry = results_.extract(&node);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

}  // namespace drumlin

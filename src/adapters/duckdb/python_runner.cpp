#include "adapters/duckdb/python_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <exception>
#include <optional>

#include "adapter/session.h"
#include "adapter/write_tracker.h"
#include "adapters/duckdb/detached_databases.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/duckdb/python_worker.h"
#include "common/error.h"

namespace drumlin {
namespace {

/// The worker transfers as text each type that Parquet cannot represent, so every column is cast.
std::string render_result_query(const Value& response) {
  const Dialect& dialect = get_duckdb_dialect();
  std::vector<std::string> items;
  for (const Value& column : response["columns"].as_list()) {
    items.push_back(fmt::format("cast(c{} as {}) as {}", items.size(), column.as_list()[1].to_str(),
                                dialect.quote_identifier(column.as_list()[0].to_str())));
  }
  return fmt::format("select {} from read_parquet({}, hive_partitioning = false)",
                     fmt::join(items, ", "), dialect.render_literal(response["path"].to_str()));
}

Error make_model_error(const Value& response, const PythonModel& model) {
  const Value& hint = response["hint"];
  return Error({.file = model.path.lexically_proximate(std::filesystem::current_path()),
                .line = static_cast<int>(response["line"].as_int())},
               "Python model failed:\n" + response["error"].to_str())
      .with_hint(hint.has_value() ? hint.to_str() : "")
      .with_code(ErrorCode::PythonFailure);
}

/// Returns why the model's own writes could not be kept, or nothing if they can.
std::string_view get_write_obstacle(const DetachedDatabases& databases,
                                    bool has_uncommitted_writes) {
  if (databases.is_default_in_memory()) {
    return "which has only a copy of an in-memory database; give the profile a path";
  }
  return has_uncommitted_writes ? "which would also commit its pre-hooks; give those "
                                  "`transaction: false`, or return the rows instead"
                                : "";
}

class DuckDbPythonRunner final : public PythonRunner {
 public:
  DuckDbPythonRunner(Warehouse& warehouse, const Dict& profile)
      : warehouse_(warehouse), profile_(profile) {}

  bool needs_exclusive_access() const override { return true; }

  /// A transaction cannot span processes. The node's statements so far are therefore rolled back,
  /// replayed for the model to read their effects, and replayed again in a new transaction. The
  /// session does not observe the rollback, because it ends in the same state.
  std::string run_model(Session& session, const PythonModel& model) override {
    const std::vector<std::string> uncommitted = session.get_transaction().take_recorded_writes();
    Connection& connection = session.get_connection();
    if (session.is_in_transaction()) {
      connection.execute_sql("rollback", 0);
    }
    Value response;
    std::exception_ptr failure;
    try {
      response = run_while_detached(session, model, uncommitted);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (session.is_in_transaction()) {
      connection.execute_sql("begin", 0);
    }
    if (failure || has_written_) {  // A failed model may have committed.
      session.get_writes().begin_unknown_write();
      ++warehouse_.get_write_counters().all;
      ++warehouse_.get_write_counters().untracked;
    }
    if (failure) {
      std::rethrow_exception(failure);
    }
    session.get_transaction().record_writes();  // An incremental model may run a second time.
    for (const std::string& statement : uncommitted) {
      session.execute_sql(statement, 0);
    }
    return render_result_query(response);
  }

 private:
  Value run_while_detached(Session& session, const PythonModel& model,
                           const std::vector<std::string>& uncommitted) {
    DetachedDatabases databases(warehouse_.open_connection(), profile_);
    Value response;
    try {
      response = send_model(session, model, uncommitted, databases);
    } catch (const std::exception&) {
      worker_.reset();
      databases.attach_databases();
      throw;
    }
    if (response["is_locking"].is_truthy()) {
      worker_.reset();
    }
    databases.attach_databases();
    if (response["error"].has_value()) {
      throw make_model_error(response, model);
    }
    if (response["versions"] != Value(databases.get_file_versions())) {
      throw Error("another process wrote the database while the Python model ran")
          .with_hint("run the model again");
    }
    has_written_ = response["versions"] != Value(databases.get_detached_versions());
    return response;
  }

  Value send_model(Session& session, const PythonModel& model,
                   const std::vector<std::string>& uncommitted, DetachedDatabases& databases) {
    const auto check_cancellation = [&] { session.check_cancellation(); };
    if (!worker_) {
      worker_.emplace(get_module_paths());
    }
    std::vector<SetupStatement> statements =
        databases.detach_databases(worker_->get_directory(check_cancellation));
    statements.append_range(build_connection_setup(profile_));
    List setup;
    for (const SetupStatement& statement : statements) {
      setup.emplace_back(List{statement.setting, statement.sql, statement.skip_query});
    }
    const Value& path = profile_.get_value("path");
    const Value& options = profile_.get_value("config_options");
    return worker_->send_request(
        {{"code", model.code},
         {"model_path", std::filesystem::absolute(model.path).string()},
         {"path", path.is_truthy() ? path : Value(":memory:")},
         {"options", options.has_value() ? options : Value(Dict())},
         {"setup", std::move(setup)},
         {"versions", databases.get_detached_versions()},
         {"uncommitted", List(uncommitted.begin(), uncommitted.end())},
         {"write_obstacle", get_write_obstacle(databases, !uncommitted.empty())}},
        check_cancellation);
  }

  std::vector<std::string> get_module_paths() const {
    const Value& setting = profile_.get_value("module_paths");
    std::vector<std::string> paths;
    for (const Value& path : setting.is_list() ? setting.as_list() : List()) {
      paths.push_back(std::filesystem::absolute(path.to_str()));
    }
    return paths;
  }

  Warehouse& warehouse_;
  const Dict& profile_;
  std::optional<PythonWorker> worker_;
  bool has_written_ = false;  ///< Whether the latest model wrote through its `session`.
};

}  // namespace

std::unique_ptr<PythonRunner> make_duckdb_python_runner(Warehouse& warehouse, const Dict& profile) {
  return std::make_unique<DuckDbPythonRunner>(warehouse, profile);
}

}  // namespace drumlin

#include <fmt/format.h>

#include <filesystem>
#include <mutex>
#include <thread>

#include "adapter/catalog.h"
#include "adapters/duckdb/change_detector.h"
#include "adapters/duckdb/connection.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/duckdb/indexes.h"
#include "adapters/duckdb/profile.h"
#include "adapters/duckdb/python_runner.h"
#include "common/error.h"
#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::string_view in_memory_path = ":memory:";

void require_database(Connection& connection, const std::string& name) {
  if (connection.get_catalog().list_schemas({.database = name}).empty()) {
    throw Error(
        fmt::format("the profile's database, {}, is neither that of its path nor an attached one",
                    name))
        .with_hint(fmt::format(
            "set `database: {}`",
            connection.execute_sql("select current_database()", 1).get_scalar().to_str()));
  }
}

void rename_database(Connection& connection, const std::string& name) {
  const Dialect& dialect = get_duckdb_dialect();
  if (const std::string current =
          connection.execute_sql("select current_database()", 1).get_scalar().to_str();
      !equals_ignoring_case(current, name)) {
    connection.execute_sql(
        fmt::format("alter database {} set alias to {}", dialect.quote_identifier(current),
                    dialect.quote_identifier(name)),
        0);
  }
}

Error make_open_error(const std::string& path, const std::string& report) {
  constexpr std::string_view lock_conflict_marker = "Conflicting lock is held in ";
  const std::size_t start = report.find(lock_conflict_marker);
  if (start == std::string::npos) {
    return Error(fmt::format("cannot open {}: {}", path, report)).with_kind(ErrorKind::Database);
  }
  const std::string rest = report.substr(start + lock_conflict_marker.size());
  return Error(fmt::format("{} is locked by another process, {}; DuckDB allows one at a time", path,
                           rest.substr(0, rest.find(". "))))
      .with_kind(ErrorKind::Database);
}

class DuckDbWarehouse final : public Warehouse {
 public:
  DuckDbWarehouse(Dict profile, std::string name)
      : profile_(std::move(profile)), name_(std::move(name)) {}

  const Dialect& get_dialect() const override { return get_duckdb_dialect(); }

  std::unique_ptr<Connection> open_connection() override {
    const std::scoped_lock lock(open_mutex_);
    if (!database_) {
      check_duckdb_profile(profile_);
      change_detector_.reset();  // Closing its file later would release the new lock.
      DuckDbHandle<duckdb_database> opened = open_with_retry();
      if (!name_.empty()) {
        rename_database(*connect_to_duckdb(opened.get()), name_);
      }
      change_detector_ = make_duckdb_change_detector(opened.get());
      const std::unique_ptr<Connection> first = connect_to_duckdb(opened.get());
      run_setup_statements(*first, build_database_setup(profile_));
      if (const Value& name = profile_.get_value("database"); name.has_value()) {
        require_database(*first, name.to_str());
      }
      database_.emplace(std::move(opened));
    }
    std::unique_ptr<Connection> connection = connect_to_duckdb(database_->get());
    run_setup_statements(*connection, build_connection_setup(profile_));
    return connection;
  }

  std::vector<std::string> run_without_indexes(Session& session, const Relation& table,
                                               const std::function<void()>& change) override {
    return run_without_duckdb_indexes(session, table, change);
  }

  std::vector<ForeignKey> list_foreign_keys(Session& session) override {
    return list_duckdb_foreign_keys(session);
  }

  ChangeDetector* get_change_detector() override {
    const std::scoped_lock lock(open_mutex_);
    return database_ ? change_detector_.get() : nullptr;
  }

  PythonRunner* get_python_runner() override { return python_runner_.get(); }

 private:
  std::string get_path() const {
    return profile_.get_value("path").is_truthy() ? profile_.get_value("path").to_str()
                                                  : std::string(in_memory_path);
  }

  Dict build_options() const {
    Dict options;
    std::error_code path_error;
    if (!get_path().starts_with(in_memory_path) &&
        !std::filesystem::exists(get_path(), path_error)) {
      options.set_value("storage_compatibility_version", duckdb_storage_version);
    }
    if (profile_.get_value("config_options").has_value()) {
      options.update_entries(profile_.get_value("config_options").as_dict());
    }
    return options;
  }

  DuckDbHandle<duckdb_database> open_database() const {
    DuckDbHandle<duckdb_config> config(get_duckdb_api().destroy_config);
    get_duckdb_api().create_config(config.get_address());
    for (const auto& [name, value] : build_options()) {
      if (get_duckdb_api().set_config(config.get(), name.to_str().c_str(),
                                      value.to_str().c_str()) != DuckDBSuccess) {
        throw Error(fmt::format("DuckDB rejects the profile's config_options.{}", name.to_str()));
      }
    }
    DuckDbHandle<duckdb_database> database(get_duckdb_api().close);
    char* report = nullptr;
    if (get_duckdb_api().open_ext(get_path().c_str(), database.get_address(), config.get(),
                                  &report) != DuckDBSuccess) {
      throw make_open_error(get_path(), take_duckdb_string(report));
    }
    return database;
  }

  /// Waits 1, 2, 4... seconds between the profile's `retries.connect_attempts`.
  DuckDbHandle<duckdb_database> open_with_retry() const {
    const Value& attempts = profile_.get_value("retries")["connect_attempts"];
    std::chrono::seconds delay(1);
    for (std::int64_t remaining_attempts = attempts.has_value() ? attempts.as_int() : 1;
         remaining_attempts > 1; --remaining_attempts) {
      try {
        return open_database();
      } catch (const Error&) {
        std::this_thread::sleep_for(std::exchange(delay, delay * 2));
      }
    }
    return open_database();
  }

  Dict profile_;
  std::string name_;  ///< Empty for the name that DuckDB gives the database.
  std::mutex open_mutex_;
  std::unique_ptr<ChangeDetector> change_detector_;  ///< Must outlive `database_`.
  std::optional<DuckDbHandle<duckdb_database>> database_;
  std::unique_ptr<PythonRunner> python_runner_ = make_duckdb_python_runner(*this, profile_);
};

}  // namespace

std::unique_ptr<Warehouse> make_duckdb_warehouse(const Target& target) {
  return make_named_duckdb_warehouse(target, "");
}

std::unique_ptr<Warehouse> make_named_duckdb_warehouse(const Target& target, std::string name) {
  return std::make_unique<DuckDbWarehouse>(target.settings, std::move(name));
}

}  // namespace drumlin

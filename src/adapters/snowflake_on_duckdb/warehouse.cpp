#include "adapters/duckdb/duckdb.h"
#include "adapters/snowflake_on_duckdb/snowflake_on_duckdb.h"
#include "adapters/snowflake_on_duckdb/snowflake_session.h"
#include "adapters/snowflake_on_duckdb/translator.h"

namespace drumlin {
namespace {

/// A DuckDB connection that creates each database when a statement first needs it.
class SnowflakeOnDuckDbConnection final : public Connection {
 public:
  SnowflakeOnDuckDbConnection(LocalDatabases& databases, const translation::Session& initial_state)
      : databases_(databases),
        inner_(databases.get_host().open_connection()),
        source_session_(initial_state, databases, transaction_) {}

  QueryResult execute_sql(std::string_view sql, std::size_t max_rows) override {
    QueryResult result;
    for (const std::string_view statement : split_statements(sql, standard_lexical_rules)) {
      prepare_statement(statement);
      try {
        result = inner_->execute_sql(statement, max_rows);
      } catch (Error& error) {
        // They refer to translated SQL, which the user did not write.
        error.location = {};
        error.excerpt.clear();
        error.hint.clear();
        throw;
      }
    }
    return result;
  }

  void cancel_statement() override { inner_->cancel_statement(); }
  bool reset_session_state() override { return !source_session_.is_altered(); }
  void set_read_only() override { source_session_.set_read_only(); }
  Catalog& get_catalog() override { return inner_->get_catalog(); }
  KeyScanner* get_key_scanner() override { return inner_->get_key_scanner(); }
  SourceSession* get_source_session() override { return &source_session_; }

 private:
  void prepare_statement(std::string_view statement) {
    const StatementSummary summary = classify_statement(statement, standard_lexical_rules);
    if (summary.controls_transaction()) {
      transaction_ = {.is_open = !summary.ends_transaction()};
      return;
    }
    const std::optional<DatabaseWrite> write = find_database_write(summary);
    if (write && write->creates_object) {
      databases_.create_database(write->database);
    }
    if (!write || !transaction_.is_open) {
      return;
    }
    if (transaction_.conflicts_with(write) && !transaction_.has_native_writes) {
      inner_->execute_sql("commit; begin", 0);  // As on Snowflake, the hooks' writes commit alone.
    }
    transaction_.database = write->database;
    transaction_.has_native_writes |= !transaction_.is_executing_source;
  }

  LocalDatabases& databases_;
  std::unique_ptr<Connection> inner_;
  TransactionWrites transaction_;
  SnowflakeSession source_session_;
};

/// Without the setting, DuckDB would use the time zone of the machine.
Target with_time_zone(Target target, const std::string& time_zone) {
  if (const Value settings = target.settings.get_value("settings").make_deep_copy();
      settings.is_dict()) {
    settings.as_dict().set_value("TimeZone", time_zone);
    target.settings.set_value("settings", settings);
  }
  return target;
}

class SnowflakeOnDuckDbWarehouse final : public Warehouse {
 public:
  explicit SnowflakeOnDuckDbWarehouse(const Target& target)
      : initial_state_(make_initial_state(target)),
        databases_(with_time_zone(target, initial_state_.time_zone)) {}

  const Dialect& get_dialect() const override { return get_snowflake_on_duckdb_dialect(); }

  std::unique_ptr<Connection> open_connection() override {
    return std::make_unique<SnowflakeOnDuckDbConnection>(databases_, initial_state_);
  }

  std::vector<std::string> run_without_indexes(Session& session, const Relation& table,
                                               const std::function<void()>& change) override {
    return databases_.get_host().run_without_indexes(session, table, change);
  }

  ChangeDetector* get_change_detector() override {
    return databases_.get_host().get_change_detector();
  }

 private:
  translation::Session initial_state_;
  LocalDatabases databases_;
};

}  // namespace

std::unique_ptr<Warehouse> make_snowflake_on_duckdb_warehouse(const Target& target) {
  return std::make_unique<SnowflakeOnDuckDbWarehouse>(target);
}

}  // namespace drumlin

#pragma once

#include "adapter/translation.h"
#include "adapters/snowflake_on_duckdb/local_databases.h"
#include "adapters/snowflake_on_duckdb/stored_functions.h"
#include "adapters/snowflake_on_duckdb/transaction_writes.h"
#include "translation/translate.h"

namespace drumlin {

/// Translates and executes Snowflake statements on one DuckDB connection.
class SnowflakeSession final : public SourceSession {
 public:
  /// `transaction` is that of the connection.
  SnowflakeSession(const translation::Session& initial_state, LocalDatabases& databases,
                   TransactionWrites& transaction)
      : state_(initial_state), databases_(databases), transaction_(transaction) {}

  std::string translate_query(Session& session, std::string_view query) override;
  std::string translate_expression(Session& session, std::string_view expression,
                                   std::span<const ExpressionInput> inputs) override;
  QueryResult execute_statement(Session& session, std::string_view statement,
                                std::size_t max_rows) override;

  void set_read_only() { is_read_only_ = true; }
  /// Whether a statement has changed the session, which the next node must then not inherit.
  bool is_altered() const { return is_altered_; }

 private:
  translation::Translation translate_statement(Session& session, std::string_view statement) const;
  void change_database(const translation::Translation& translated);
  /// Calls `write`, after committing the open transaction if it cannot include `target`.
  void run_source_write(Session& session, const std::optional<DatabaseWrite>& target,
                        const std::function<void()>& write);

  translation::Session state_;
  LocalDatabases& databases_;
  TransactionWrites& transaction_;
  StoredFunctions functions_;
  bool is_read_only_ = false;
  bool is_altered_ = false;
};

}  // namespace drumlin

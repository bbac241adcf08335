#pragma once

#include <string>
#include <string_view>

#include "adapter/connection.h"
#include "adapters/postgres/api.h"
#include "value/value.h"

namespace drumlin {

/// One open libpq connection. Every call blocks until the server responds, and throws the server's
/// errors.
class PgConnection {
 public:
  /// Connects with the dbt-postgres fields of `profile`, and retries up to `retries` times.
  explicit PgConnection(const Dict& profile);

  /// Runs `sql` and returns the result of its last statement, with at most `max_rows` rows.
  QueryResult execute_sql(std::string_view sql, std::size_t max_rows = 0);
  /// Returns the description of the output columns of `statement`, without executing it.
  PqHandle<PGresult> describe_statement(std::string_view statement);
  /// Executes `statement`, a `copy ... from stdin`, with `data` as its input.
  void copy_data(std::string_view statement, std::string_view data);

  /// Thread-safe.
  void cancel_statement();
  bool is_disconnected();
  bool is_in_transaction() const {
    return get_libpq().PQtransactionStatus(connection_.get()) != PQTRANS_IDLE;
  }
  int get_server_version() const { return get_libpq().PQserverVersion(connection_.get()); }

 private:
  PqHandle<PGresult> check_result(PGresult* result, std::string_view sql);
  /// Ends a COPY that `execute_sql` has no input or output for.
  void abort_copy(ExecStatusType status);
  /// Returns the result of a COPY after all its data has been transferred.
  PGresult* finish_copy();

  PqHandle<PGconn> connection_;
  PqHandle<PGcancel> cancel_request_;
};

}  // namespace drumlin

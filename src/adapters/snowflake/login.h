#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "adapter/connection.h"
#include "adapters/snowflake/errors.h"

namespace drumlin {

/// One login through the ADBC driver, which is loaded on first use. A statement is never sent
/// twice. Only the driver may resend one, with the request id by which Snowflake deduplicates it.
class Login {
 public:
  explicit Login(const Dict& profile);
  Login(const Login&) = delete;
  Login& operator=(const Login&) = delete;
  ~Login();

  /// Executes one statement. The QueryResult has row counts only if it is DML and Snowflake
  /// reported them. If `consume` is set, it receives the rows in batches, and the QueryResult has
  /// none.
  QueryResult execute_statement(std::string_view statement, std::size_t max_rows = all_rows,
                                const RowConsumer& consume = {});
  /// Logs and executes an internal statement of the connection, which no Session has logged.
  QueryResult execute_logged_statement(std::string_view statement);

  /// Cancels the running statement, unless it is a COMMIT, ROLLBACK or DROP. Thread-safe.
  void cancel_statement();
  /// Whether `cancel_statement` has been called.
  bool is_cancelled() const;
  /// Whether the response to a statement was lost, which closes the login.
  bool is_disconnected() const;

  /// Sets the query tag of later statements. If `tag` is empty, the profile's applies.
  void set_query_tag(std::string tag);
  /// Appends `comment` to each later statement. Snowflake strips leading comments.
  void set_query_comment(std::string_view comment);

  /// Whether the login request set the session parameter `name`.
  bool has_login_parameter(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Returns the cell of `row` in the column of `result` named `column`, ignoring case, or none if
/// there is no such column.
Value get_result_cell(const QueryResult& result, const List& row, std::string_view column);

}  // namespace drumlin

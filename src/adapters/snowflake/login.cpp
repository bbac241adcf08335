#include "adapters/snowflake/login.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "adapters/snowflake/arrow.h"
#include "adapters/snowflake/driver_file.h"
#include "adapters/snowflake/environment.h"
#include "adapters/snowflake/profile.h"
#include "adapters/snowflake/snowflake.h"
#include "common/log.h"
#include "common/platform/library_names.h"
#include "common/platform/shared_library.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// Error codes from this value up come from the driver, or concern the login rather than the
/// statement.
constexpr std::int32_t first_driver_code = 260'000;

/// Owns the AdbcError of a driver call.
struct DriverError : AdbcError {
  DriverError() : AdbcError{} {}
  DriverError(const DriverError&) = delete;
  DriverError& operator=(const DriverError&) = delete;
  ~DriverError() {
    if (release != nullptr) {
      release(this);
    }
  }

  bool is_from_snowflake() const { return vendor_code > 0 && vendor_code < first_driver_code; }

  std::string get_message() const {
    return redact_driver_message(message != nullptr ? message : "");
  }
};

AdbcDriver load_driver() {
  require_driver_environment();
  AdbcDriverInitFunc initialize_driver = nullptr;
  try {
    const SharedLibrary library(find_snowflake_driver());
    initialize_driver =
        reinterpret_cast<AdbcDriverInitFunc>(library.find_symbol("AdbcDriverSnowflakeInit"));
  } catch (Error& error) {
    error.hint =
        "run `pip install adbc-driver-snowflake` where drumlin is installed, or `dbc install "
        "snowflake`, or set "
        "DRUMLIN_SNOWFLAKE_DRIVER to the path of its " +
        std::string(library_names::snowflake_driver);
    throw;
  }
  AdbcDriver functions{};
  if (DriverError driver_error;
      initialize_driver(ADBC_VERSION_1_1_0, &functions, &driver_error) != ADBC_STATUS_OK) {
    throw Error("cannot start Snowflake's driver: " + driver_error.get_message());
  }
  return functions;
}

const AdbcDriver& get_driver() {
  static const AdbcDriver functions = load_driver();
  return functions;
}

/// Sets the counts of a DML statement's `result` from its one row, whose columns have names such as
/// `number of rows inserted`. They are in upper case under QUOTED_IDENTIFIERS_IGNORE_CASE.
void read_dml_counts(QueryResult& result) {
  if (result.rows.size() != 1) {
    return;
  }
  std::optional<std::int64_t> affected;
  std::int64_t inserted = 0;
  for (std::size_t i = 0; i < result.columns.size(); ++i) {
    const std::string name = to_lower(result.columns[i].name);
    const Value& count = result.rows[0][i];
    if (!name.starts_with("number of rows ")) {
      continue;
    }
    if (!count.is_int()) {
      return;
    }
    affected = affected.value_or(0) + count.as_int();
    inserted += name.starts_with("number of rows inserted") ? count.as_int() : 0;
  }
  if (affected) {
    result.rows_affected = affected;
    result.rows_inserted = inserted;
  }
}

/// Calls one of ADBC's `GetOption` functions. Empty if the driver does not have the option.
template <class Handle>
std::string get_option(AdbcStatusCode (*function)(Handle*, const char*, char*, std::size_t*,
                                                  AdbcError*),
                       Handle& handle, const char* name) {
  std::array<char, 64> value{};
  std::size_t length = value.size();
  DriverError ignored;
  const bool has_value =
      function != nullptr &&
      function(&handle, name, value.data(), &length, &ignored) == ADBC_STATUS_OK &&
      length <= value.size();
  return has_value ? value.data() : "";
}

}  // namespace

struct Login::State {
  AdbcDatabase database{};
  AdbcConnection connection{};
  AdbcStatement statement{};
  ArrowArrayStream stream{};
  DriverOptions options;
  bool rescales_timestamps = false;
  std::int64_t total_row_count = -1;
  std::string query_tag;
  std::string comment_suffix;
  std::mutex cancel_mutex;
  bool may_cancel = false;
  bool was_cancelled = false;
  bool is_cancel_requested = false;

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { log_out(); }

  bool log_in(DriverError& driver_error) {
    const AdbcDriver& adbc = get_driver();
    bool failed = adbc.DatabaseNew(&database, &driver_error) != ADBC_STATUS_OK;
    for (const auto& [name, value] : options) {
      failed = failed || adbc.DatabaseSetOption(&database, name.c_str(), value.c_str(),
                                                &driver_error) != ADBC_STATUS_OK;
    }
    return !failed && adbc.DatabaseInit(&database, &driver_error) == ADBC_STATUS_OK &&
           adbc.ConnectionNew(&connection, &driver_error) == ADBC_STATUS_OK &&
           adbc.ConnectionInit(&connection, &database, &driver_error) == ADBC_STATUS_OK;
  }

  /// Snowflake then rolls back the open transaction and drops the temporary tables.
  void log_out() {
    if (DriverError ignored; connection.private_data != nullptr) {
      get_driver().ConnectionRelease(&connection, &ignored);
    }
    if (DriverError ignored; database.private_data != nullptr) {
      get_driver().DatabaseRelease(&database, &ignored);
    }
    connection = {};
    database = {};
  }

  bool start_statement(const std::string& sql, bool cancellable, bool streams,
                       DriverError& driver_error) {
    const AdbcDriver& adbc = get_driver();
    if (adbc.StatementNew(&connection, &statement, &driver_error) != ADBC_STATUS_OK ||
        adbc.StatementSetSqlQuery(&statement, sql.c_str(), &driver_error) != ADBC_STATUS_OK ||
        (!query_tag.empty() &&
         adbc.StatementSetOption(&statement, "adbc.snowflake.statement.query_tag",
                                 query_tag.c_str(), &driver_error) != ADBC_STATUS_OK)) {
      return false;
    }
    // With the default queue size, the driver downloads far ahead of a slow consumer.
    if (streams && adbc.StatementSetOption(&statement, "adbc.rpc.result_queue_size", "1",
                                           &driver_error) != ADBC_STATUS_OK) {
      return false;
    }
    {
      const std::scoped_lock lock(cancel_mutex);
      may_cancel = cancellable;
    }
    total_row_count = -1;
    return adbc.StatementExecuteQuery(&statement, &stream, &total_row_count, &driver_error) ==
           ADBC_STATUS_OK;
  }

  /// Returns whether the statement was cancelled.
  bool release_statement() {
    const std::scoped_lock lock(cancel_mutex);
    may_cancel = false;
    if (stream.release != nullptr) {
      stream.release(&stream);
    }
    if (DriverError ignored; statement.private_data != nullptr) {
      get_driver().StatementRelease(&statement, &ignored);
    }
    stream = {};
    statement = {};
    return std::exchange(was_cancelled, false);
  }
};

Login::Login(const Dict& profile) {
  const DriverOptions options = build_snowflake_options(with_access_token(profile));
  const auto get_integer_setting = [&](std::string_view field, int default_value) {
    const std::string text = profile.get_value(field).to_str();
    std::from_chars(text.data(), text.data() + text.size(), default_value);
    return default_value;
  };
  // The driver itself already retries an unreachable host several times.
  const bool retries = profile.get_value("retry_all").is_truthy() ||
                       profile.get_value("retry_on_database_errors").is_truthy();
  for (int remaining_retries = retries ? get_integer_setting("connect_retries", 1) : 0;;
       --remaining_retries) {
    state_ = std::make_unique<State>();
    state_->options = options;
    DriverError driver_error;
    if (state_->log_in(driver_error)) {
      // The release that added this option, 1.14, also corrected the timestamp units.
      state_->rescales_timestamps =
          !get_option(get_driver().DatabaseGetOption, state_->database,
                      "adbc.snowflake.sql.client_option.validate_default_parameters")
               .empty();
      return;
    }
    if (remaining_retries <= 0) {
      throw Error(fmt::format("cannot log in to Snowflake account {}: {}",
                              profile.get_value("account").to_str(),
                              replace_substrings(driver_error.get_message(), "\n", " ")))
          .with_kind(ErrorKind::Database);
    }
    std::this_thread::sleep_for(std::chrono::seconds(get_integer_setting("connect_timeout", 1)));
  }
}

Login::~Login() = default;

QueryResult Login::execute_statement(std::string_view statement, std::size_t max_rows,
                                     const RowConsumer& consume) {
  if (is_disconnected() || statement.contains('\0')) {
    throw SnowflakeError(is_disconnected() ? "the connection to Snowflake was lost"
                                           : "the SQL contains a NUL character");
  }
  const StatementSummary summary =
      classify_statement(statement, get_snowflake_dialect().get_lexical_rules());
  const bool is_cleanup = summary.ends_transaction() || summary.command == SqlCommand::Drop;
  DriverError driver_error;
  if (state_->start_statement(std::string(statement) + state_->comment_suffix, !is_cleanup,
                              consume != nullptr, driver_error)) {
    try {
      QueryResult result =
          read_stream(state_->stream, {.max_rows = summary.is_dml() ? all_rows : max_rows,
                                       .total_row_count = state_->total_row_count,
                                       .rescales_timestamps = state_->rescales_timestamps,
                                       .consume = consume});
      result.query_id = get_option(get_driver().StatementGetOption, state_->statement,
                                   "snowflake.query.last_query_id");
      state_->release_statement();
      if (summary.is_dml()) {
        read_dml_counts(result);
      }
      result.status =
          fmt::format("SUCCESS {}", result.rows_affected.value_or(state_->total_row_count));
      return result;
    } catch (...) {
      state_->release_statement();
      throw;
    }
  }
  if (state_->release_statement()) {
    throw SnowflakeError("cancelled");
  }
  if (driver_error.is_from_snowflake()) {
    throw SnowflakeError(driver_error.get_message(), driver_error.vendor_code);
  }
  state_->log_out();
  if (summary.command == SqlCommand::Commit) {
    throw SnowflakeError("outcome unknown: Snowflake's answer to `commit` was lost: " +
                         driver_error.get_message())
        .with_hint("the table has all of the batch or none of it; `drumlin retry` finds out which")
        .with_code(ErrorCode::OutcomeUnknown);
  }
  throw SnowflakeError("the connection to Snowflake was lost: " + driver_error.get_message());
}

QueryResult Login::execute_logged_statement(std::string_view statement) {
  emit_event({.level = Level::Debug, .name = "SQLQuery", .message = std::string(statement)});
  return execute_statement(statement);
}

void Login::cancel_statement() {
  const std::scoped_lock lock(state_->cancel_mutex);
  state_->is_cancel_requested = true;
  if (DriverError ignored; state_->may_cancel) {
    state_->was_cancelled = true;
    get_driver().StatementCancel(&state_->statement, &ignored);
  }
}

bool Login::is_cancelled() const {
  const std::scoped_lock lock(state_->cancel_mutex);
  return state_->is_cancel_requested;
}

bool Login::is_disconnected() const { return state_->connection.private_data == nullptr; }

void Login::set_query_tag(std::string tag) { state_->query_tag = std::move(tag); }

void Login::set_query_comment(std::string_view comment) {
  state_->comment_suffix = comment.empty() ? "" : fmt::format("\n/* {} */", comment);
}

bool Login::has_login_parameter(std::string_view name) const {
  return state_->options.contains(to_upper(name));
}

Value get_result_cell(const QueryResult& result, const List& row, std::string_view column) {
  const Column* found = find_column(result.columns, column);
  return found != nullptr ? row[static_cast<std::size_t>(found - result.columns.data())]
                          : Value::make_none();
}

}  // namespace drumlin

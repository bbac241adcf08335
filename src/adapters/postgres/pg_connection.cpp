#include "adapters/postgres/pg_connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "adapter/row_limit.h"
#include "adapters/postgres/postgres.h"
#include "adapters/postgres/result_reader.h"
#include "common/log.h"
#include "common/text.h"
#include "common/text_cursor.h"
#include "common/utf8.h"
#include "sql/lexer.h"
#include "sql/statement.h"

namespace drumlin {
namespace {

/// Profile fields that have the same name in libpq.
constexpr std::array passthrough_fields = {
    "host",    "port",   "user",        "password",        "connect_timeout", "sslmode",
    "sslcert", "sslkey", "sslrootcert", "keepalives_idle", "application_name"};

PqHandle<PGconn> open_libpq_connection(const Dict& profile) {
  std::vector<const char*> keys = {"dbname", "client_encoding"};
  std::vector<std::string> values = {profile.get_value("database").to_str(), "UTF8"};
  for (const char* field : passthrough_fields) {
    if (profile.get_value(field).is_truthy()) {
      keys.push_back(field);
      values.push_back(profile.get_value(field).to_str());
    }
  }
  if (const Value& path = profile.get_value("search_path"); path.is_truthy()) {
    keys.push_back("options");
    values.push_back(
        "-c search_path=" +
        replace_substrings(replace_substrings(path.to_str(), "\\", "\\\\"), " ", "\\ "));
  }
  std::vector<const char*> texts;
  texts.reserve(keys.size() + 1);
  for (const std::string& value : values) {
    texts.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  texts.push_back(nullptr);
  return PqHandle<PGconn>(get_libpq().PQconnectdbParams(keys.data(), texts.data(), 0));
}

std::string get_first_line(std::string_view report) {
  return std::string(trim_whitespace(report.substr(0, report.find('\n'))));
}

/// libpq reports an error for each address and SSL mode that it tried. The server's FATAL message
/// is the most informative, so it is preferred.
std::string get_connection_error(const PGconn* connection) {
  const std::string_view report = get_libpq().PQerrorMessage(connection);
  const std::size_t fatal_offset = report.find("FATAL:");
  const std::size_t start =
      fatal_offset == std::string_view::npos ? 0 : report.rfind('\n', fatal_offset) + 1;
  return replace_substrings(get_first_line(report.substr(start)), "FATAL:  ", "");
}

PqHandle<PGconn> connect_with_retry(const Dict& profile) {
  const std::optional<int> retries =
      TextCursor(profile.get_value("retries").to_str()).read_integer(1, 4);
  if (!retries) {
    throw Error("the profile's retries must be a whole number");
  }
  for (int attempt = 0;; ++attempt) {
    PqHandle<PGconn> connection = open_libpq_connection(profile);
    if (get_libpq().PQstatus(connection.get()) == CONNECTION_OK) {
      return connection;
    }
    const std::string error_message = get_connection_error(connection.get());
    if (attempt == *retries || error_message.contains("authentication failed") ||
        get_libpq().PQconnectionNeedsPassword(connection.get()) != 0) {
      throw Error(error_message).with_kind(ErrorKind::Database);
    }
    std::this_thread::sleep_for(std::chrono::seconds(attempt * attempt));
  }
}

void log_notice(void* /*context*/, const char* notice) {
  emit_event({.level = Level::Debug,
              .name = "AdapterEventDebug",
              .message = std::string(trim_whitespace(notice))});
}

std::string_view get_error_field(const PGresult* result, int field) {
  const char* text = get_libpq().PQresultErrorField(result, field);
  return text != nullptr ? text : "";
}

/// Sets the location and excerpt of `error` from `character`, a 1-based position in `sql`.
void set_error_location(Error& error, std::string_view sql, int character) {
  const std::string_view before =
      sql.substr(0, get_byte_offset(sql, static_cast<std::size_t>(character) - 1));
  const std::size_t line_start = before.rfind('\n') + 1;
  error.location.line = 1 + static_cast<int>(std::ranges::count(before, '\n'));
  error.location.column = 1 + static_cast<int>(count_code_points(before.substr(line_start)));
  error.excerpt = sql.substr(line_start, sql.find('\n', line_start) - line_start);
}

ServerError make_server_error(const PGresult* result, std::string_view sql) {
  ServerError error{std::string(get_error_field(result, PG_DIAG_MESSAGE_PRIMARY))};
  for (const char field : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT}) {
    if (const std::string_view detail = get_error_field(result, field); !detail.empty()) {
      error.message += fmt::format("\n{}", detail);
    }
  }
  error.kind = ErrorKind::Database;
  error.hint = get_error_field(result, PG_DIAG_MESSAGE_HINT);
  error.sqlstate = get_error_field(result, PG_DIAG_SQLSTATE);
  if (error.sqlstate == "42601" && error.message.starts_with("syntax error")) {
    error.code = ErrorCode::SqlSyntax;
  }
  if (const auto character =
          TextCursor(get_error_field(result, PG_DIAG_STATEMENT_POSITION)).read_integer(1, 9)) {
    set_error_location(error, sql, *character);
  }
  return error;
}

bool contains_commit(std::string_view sql) {
  const LexicalRules rules = get_postgres_dialect().get_lexical_rules();
  return std::ranges::any_of(split_statements(sql, rules), [&](std::string_view statement) {
    return classify_statement(statement, rules).command == SqlCommand::Commit;
  });
}

std::string to_null_terminated(std::string_view sql) {
  if (sql.contains('\0')) {
    throw Error("the SQL contains a NUL character").with_kind(ErrorKind::Database);
  }
  return std::string(sql);
}

}  // namespace

PgConnection::PgConnection(const Dict& profile)
    : connection_(connect_with_retry(profile)),
      cancel_request_(get_libpq().PQgetCancel(connection_.get())) {
  get_libpq().PQsetNoticeProcessor(connection_.get(), log_notice, nullptr);
}

PqHandle<PGresult> PgConnection::check_result(PGresult* result, std::string_view sql) {
  PqHandle<PGresult> owned(result);
  const ExecStatusType status = get_libpq().PQresultStatus(result);
  if (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE) {
    return owned;
  }
  const std::string cause = replace_substrings(
      get_first_line(get_libpq().PQerrorMessage(connection_.get())), "FATAL:  ", "");
  if (get_libpq().PQstatus(connection_.get()) == CONNECTION_OK &&
      !get_error_field(result, PG_DIAG_SQLSTATE).empty()) {
    throw make_server_error(result, sql);
  }
  if (get_libpq().PQstatus(connection_.get()) == CONNECTION_OK && cause.contains("memory")) {
    throw Error("libpq: " + cause).with_kind(ErrorKind::Database);
  }
  if (contains_commit(sql)) {
    throw Error("outcome unknown: the connection to PostgreSQL was lost during a commit: " + cause)
        .with_kind(ErrorKind::Database)
        .with_hint(
            "the table has either all of this change or none; check it before you run the node "
            "again")
        .with_code(ErrorCode::OutcomeUnknown);
  }
  throw Error("the connection to PostgreSQL was lost: " + cause).with_kind(ErrorKind::Database);
}

PGresult* PgConnection::finish_copy() {
  PGresult* outcome = get_libpq().PQgetResult(connection_.get());
  while (const PqHandle<PGresult> extra_result{get_libpq().PQgetResult(connection_.get())}) {
    const ExecStatusType status = get_libpq().PQresultStatus(extra_result.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
      break;  // libpq ends it before the next statement.
    }
  }
  return outcome;
}

void PgConnection::abort_copy(ExecStatusType status) {
  if (status == PGRES_COPY_IN) {
    get_libpq().PQputCopyEnd(connection_.get(), "there is no input to copy from");
    return;
  }
  for (char* line = nullptr; get_libpq().PQgetCopyData(connection_.get(), &line, 0) > 0;) {
    get_libpq().PQfreemem(line);
  }
}

QueryResult PgConnection::execute_sql(std::string_view sql, std::size_t max_rows) {
  constexpr int rows_per_chunk = 10'000;
  PGconn* connection = connection_.get();
  const bool is_aborted = get_libpq().PQtransactionStatus(connection) == PQTRANS_INERROR;
  if (get_libpq().PQsendQuery(connection, to_null_terminated(sql).c_str()) == 0) {
    check_result(nullptr, sql);
  }
  // In chunks, so that rows past `max_rows` or the item limit are never held in memory.
  get_libpq().PQsetChunkedRowsMode(connection, rows_per_chunk);
  std::vector<PqHandle<PGresult>> chunks;  // Of the latest statement.
  PqHandle<PGresult> failure;
  std::size_t row_count = 0;
  bool is_statement_complete = false;
  bool has_copy_out = false;
  while (PqHandle<PGresult> result{get_libpq().PQgetResult(connection)}) {
    const ExecStatusType status = get_libpq().PQresultStatus(result.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
      has_copy_out = has_copy_out || status == PGRES_COPY_OUT;
      abort_copy(status);
    } else if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) {
      failure = failure ? std::move(failure) : std::move(result);
    } else if (row_count <= max_items) {
      if (std::exchange(is_statement_complete, status != PGRES_TUPLES_CHUNK)) {
        chunks.clear();
        row_count = 0;
      }
      const auto chunk_row_count = static_cast<std::size_t>(get_libpq().PQntuples(result.get()));
      // libpq puts the command tag on the last partial chunk if there is one.
      if (row_count < max_rows || is_statement_complete || chunk_row_count < rows_per_chunk) {
        chunks.push_back(std::move(result));
      }
      row_count = std::min(row_count + chunk_row_count, max_rows);
      if (row_count > max_items) {
        cancel_statement();
      }
    }
  }
  check_result_row_count(row_count);
  if (failure) {
    check_result(failure.release(), sql);
  }
  if (has_copy_out) {
    throw Error("copy to stdout is not supported: there is no output stream")
        .with_kind(ErrorKind::Database);
  }
  QueryResult result = read_result(chunks, row_count);
  // The server responds to the commit of an aborted transaction with a rollback, and no error.
  if (is_aborted && contains_commit(sql) && result.status == "ROLLBACK") {
    throw Error("the transaction was rolled back, as one of its statements had failed")
        .with_kind(ErrorKind::Database);
  }
  return result;
}

PqHandle<PGresult> PgConnection::describe_statement(std::string_view statement) {
  check_result(get_libpq().PQprepare(connection_.get(), "", to_null_terminated(statement).c_str(),
                                     0, nullptr),
               statement);
  return check_result(get_libpq().PQdescribePrepared(connection_.get(), ""), statement);
}

void PgConnection::copy_data(std::string_view statement, std::string_view data) {
  constexpr std::size_t chunk_size = std::size_t{1} << 20;
  PGconn* connection = connection_.get();
  check_result(get_libpq().PQexec(connection, to_null_terminated(statement).c_str()), statement);
  bool sent = true;
  for (std::size_t offset = 0; sent && offset < data.size(); offset += chunk_size) {
    const std::string_view chunk = data.substr(offset, chunk_size);
    sent =
        get_libpq().PQputCopyData(connection, chunk.begin(), static_cast<int>(chunk.size())) == 1;
  }
  get_libpq().PQputCopyEnd(connection, sent ? nullptr : "the rows could not be sent");
  check_result(finish_copy(), statement);
}

void PgConnection::cancel_statement() {
  std::array<char, 256> error_buffer{};
  get_libpq().PQcancel(cancel_request_.get(), error_buffer.data(), error_buffer.size());
}

bool PgConnection::is_disconnected() {
  // The first read may return only the server's final message, and the second the end of the
  // stream.
  return get_libpq().PQconsumeInput(connection_.get()) == 0 ||
         get_libpq().PQconsumeInput(connection_.get()) == 0 ||
         get_libpq().PQstatus(connection_.get()) != CONNECTION_OK;
}

}  // namespace drumlin

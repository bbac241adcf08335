#include "adapters/snowflake/version_token_store.h"

#include <fmt/format.h>

#include <thread>

#include "adapter/conflict_detector.h"
#include "adapters/snowflake/snowflake.h"
#include "common/hash.h"

namespace drumlin {
namespace {

/// An older cached token is equally safe, but more likely to cause a write conflict and a retry.
constexpr std::chrono::seconds token_lifetime{60};

constexpr int max_consecutive_conflicts = 25;
constexpr int max_lock_attempts = 12;
/// A holder of the token table's lock may need a slot, so no wait for one is unbounded.
constexpr std::chrono::seconds slot_timeout{30};

/// Runs `statement`, and runs it again while Snowflake rejects it because too many statements wait
/// for the same lock. A rejected statement has changed nothing. A lock timeout is not retried.
QueryResult run_with_lock_retry(Login& login, const std::string& statement) {
  std::chrono::milliseconds delay{100};
  for (int attempt = 1; !login.is_cancelled(); ++attempt) {
    try {
      return login.execute_logged_statement(statement);
    } catch (const Error& error) {
      if (get_error_code(error) != SnowflakeCode::LockNotGranted ||
          !error.message.contains("waiters") || attempt == max_lock_attempts) {
        throw;
      }
    }
    std::this_thread::sleep_for(delay);
    delay = std::min(2 * delay, std::chrono::milliseconds(3000));
  }
  throw SnowflakeError("cancelled");
}

std::string render_token_table_name(const Relation& relation) {
  return relation.with_identifier("_DRUMLIN_TURNS").render_name();
}

}  // namespace

void VersionTokenStore::read_tokens(Login& login, const Relation& schema, Tokens& tokens) {
  const auto select_tokens = [&] {
    return login.execute_logged_statement("select table_name, token from " +
                                          render_token_table_name(schema));
  };
  QueryResult stored;
  try {
    stored = select_tokens();
  } catch (const Error& error) {
    if (!is_not_found_error(error)) {
      throw;
    }
    login.execute_logged_statement(
        fmt::format("create table if not exists {} (table_name varchar, token varchar)",
                    render_token_table_name(schema)));
    stored = select_tokens();
  }
  StringMap<std::string> by_table;
  for (const List& row : stored.rows) {
    const auto& [table, token] = *by_table.emplace(row[0].to_str(), row[1].to_str()).first;
    if (tokens.read_at && tokens.by_table[table] != token) {
      catalog_.invalidate_relation(schema.with_identifier(table));
    }
  }
  if (!tokens.read_at) {
    catalog_.invalidate_schema(schema);
  }
  tokens = {.by_table = std::move(by_table), .read_at = std::chrono::steady_clock::now()};
}

std::string VersionTokenStore::get_token(Login& login, const Relation& table) {
  const std::scoped_lock lock(mutex_);
  Tokens& tokens = schemas_[render_token_table_name(table)];
  if (!tokens.read_at || tokens.are_stale ||
      std::chrono::steady_clock::now() - *tokens.read_at > token_lifetime) {
    read_tokens(login, table, tokens);
  }
  return tokens.by_table[table.identifier];
}

QueryResult VersionTokenStore::run_merge(Login& login, const std::string& statement) {
  const auto release = [](auto* slots) { slots->release(); };
  const std::unique_ptr<decltype(merge_slots_), decltype(release)> slot(
      merge_slots_.try_acquire_for(slot_timeout) ? &merge_slots_ : nullptr, release);
  return run_with_lock_retry(login, statement);
}

std::string VersionTokenStore::compare_and_swap_token(
    Login& login, const Relation& table, const std::optional<std::string>& expected_token) {
  const Dialect& dialect = get_snowflake_dialect();
  std::string token = generate_uuid();
  const QueryResult merged = run_merge(
      login,
      fmt::format(
          "merge into {0} as turns using (select {1} as table_name) as ours on turns.table_name = "
          "ours.table_name\n"
          "when matched{2} then update set token = '{3}'\n"
          "when not matched then insert (table_name, token) values (ours.table_name, '{3}')",
          render_token_table_name(table), dialect.render_literal(table.identifier),
          expected_token ? " and turns.token = " + dialect.render_literal(*expected_token) : "",
          token));
  if (!merged.rows_affected) {
    throw Error(
        fmt::format("Snowflake reported no row count for the MERGE into {}, so {} cannot be "
                    "checked for a write conflict",
                    render_token_table_name(table), table.get_label()));
  }
  const std::scoped_lock lock(mutex_);
  int& conflict_count = consecutive_conflicts_[table.render_name()];
  if (*merged.rows_affected > 0) {
    conflict_count = 0;
    return token;
  }
  schemas_[render_token_table_name(table)].are_stale = true;
  if (++conflict_count >= max_consecutive_conflicts) {
    throw Error(fmt::format("another run wrote {} first on {} consecutive attempts",
                            table.get_label(), conflict_count))
        .with_hint("run it again when fewer runs are writing that table");
  }
  throw WriteConflictError();
}

}  // namespace drumlin

#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <semaphore>
#include <string>

#include "adapters/snowflake/catalog.h"

namespace drumlin {

/// Optimistic concurrency control for a warehouse on which DDL releases every lock. Each schema's
/// `_drumlin_turns` table holds a version token for each table, which changes with every write. A
/// node reads the token before it inspects its table, and compares and swaps it in the transaction
/// that commits its rows. If another run has changed the token, the node rolls back and is retried.
/// Thread-safe. Takes relations from `to_stored_relation`.
class VersionTokenStore {
 public:
  explicit VersionTokenStore(CatalogCache& catalog) : catalog_(catalog) {}

  /// Returns the version token of `table`. Later catalog lookups of `table` are at least as recent
  /// as the token.
  std::string get_token(Login& login, const Relation& table);

  /// Replaces the token of `table` in the open transaction of `login`, which blocks other runs from
  /// replacing it. Returns the new token. Throws WriteConflictError if `expected_token` is set and
  /// differs from the stored token, or an Error after too many consecutive conflicts on one table.
  std::string compare_and_swap_token(Login& login, const Relation& table,
                                     const std::optional<std::string>& expected_token);

 private:
  struct Tokens {
    StringMap<std::string> by_table;
    std::optional<std::chrono::steady_clock::time_point> read_at;
    bool are_stale = false;
  };

  void read_tokens(Login& login, const Relation& schema, Tokens& tokens);
  QueryResult run_merge(Login& login, const std::string& statement);

  /// A MERGE locks the token table until commit, and Snowflake aborts a statement that would be the
  /// 21st to wait for one lock. This leaves room for other runs.
  static constexpr std::ptrdiff_t max_concurrent_merges = 6;

  CatalogCache& catalog_;
  std::counting_semaphore<max_concurrent_merges> merge_slots_{max_concurrent_merges};
  StringMap<int> consecutive_conflicts_;
  std::mutex mutex_;
  std::map<std::string, Tokens> schemas_;
};

}  // namespace drumlin

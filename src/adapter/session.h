#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adapter/catalog.h"
#include "adapter/transaction_state.h"
#include "adapter/warehouse.h"
#include "adapter/write_protocol.h"

namespace drumlin {

class SessionWrites;

/// The comment that the `query-comment` setting adds to each statement.
struct QueryComment {
  std::string text;
  bool append = false;
};

/// A temporary table and its row count.
struct StagedTable {
  Relation relation;
  std::int64_t row_count = 0;
};

/// One thread's access to the warehouse, reused across nodes. It connects on first use, logs each
/// statement with its duration, drops temporary tables, and can be cancelled. Its WriteProtocol
/// decides when to begin and commit.
class Session {
 public:
  explicit Session(Warehouse& warehouse);
  ~Session();

  const Dialect& get_dialect() const { return warehouse_.get_dialect(); }
  WriteProtocol& get_protocol() const { return *protocol_; }
  TransactionState& get_transaction() { return transaction_; }
  const TransactionState& get_transaction() const { return transaction_; }
  SessionWrites& get_writes() const { return *writes_; }
  bool is_in_transaction() const { return transaction_.is_open(); }

  /// Executes arbitrary SQL, including a user's, and tracks each `begin`, `commit` and `rollback`
  /// in it.
  QueryResult execute_sql(std::string_view sql, std::size_t max_rows = all_rows);
  /// Renders and executes `step`.
  QueryResult apply_step(const Step& step);
  /// Only executes `sql`, a rendered step, as a write whose target is known. Unlike `apply_step`,
  /// it opens no transaction and adds nothing to `take_applied_sql`.
  QueryResult execute_step(std::string_view sql);
  /// Applies `step` and returns the new table's row count, which is queried if it is not reported.
  std::int64_t create_table(const CreateTable& step);
  /// Applies a step that inserts, updates or deletes rows, and returns the number of affected rows.
  /// Throws if the warehouse does not report it.
  std::int64_t write_rows(const Step& step);

  /// Acquires the lock of `relation`, which may be a schema, and holds it until `release_locks` or
  /// `end_node`. Waits while another run holds it. Call it before inspecting the relation.
  void lock_relation(const Relation& relation);
  void release_locks() noexcept;
  bool has_locks() const { return !locks_.empty(); }

  /// See `Warehouse::preserve_dependents`.
  void preserve_dependents(const Relation& relation, const std::function<void()>& change) {
    warehouse_.preserve_dependents(*this, relation, change);
  }
  /// See `Warehouse::check_dependents`.
  void check_dependents(const RelationChange& change) {
    warehouse_.check_dependents(*this, change);
  }
  void set_drop_policy(DropPolicy policy) { drop_policy_ = std::move(policy); }
  const DropPolicy& get_drop_policy() const { return drop_policy_; }

  /// Returns the session that reads files for this one: `*this` with `accesses_local_files`.
  Session& get_file_reader();
  /// See `BulkLoader::insert_text_rows`. Throws if the connection has no BulkLoader.
  void insert_text_rows(const Relation& table, const Columns& columns, std::span<const List> rows);

  /// Copies the rows of `query` into a temporary table named after `target`. The table exists until
  /// the node ends or the same `suffix` is staged again.
  StagedTable stage_query(const Relation& target, std::string_view suffix, std::string query);

  /// Registers the temporary `table` to be dropped when the node ends. `apply_step` does this for
  /// the tables that it creates.
  void register_temporary_table(const Relation& table);

  /// Whether `table` is a registered temporary table, or the name that the ShadowTable shadows.
  bool is_temporary(const Relation& table) const;
  /// Makes `end_node` close the connection, which discards its settings and temporary objects.
  void mark_connection_dirty() { is_connection_dirty_ = true; }

  Catalog& get_catalog() { return get_connection().get_catalog(); }
  std::optional<Relation> find_relation(const Relation& relation) {
    return get_catalog().find_relation(relation);
  }
  Columns get_columns(const Relation& relation) { return get_catalog().get_columns(relation); }
  Columns describe_query(std::string_view query);
  /// See `KeyScanner::scan_integers`. Returns false if the connection has no KeyScanner.
  bool scan_integers(std::string_view query,
                     const std::function<void(std::span<const std::uint64_t>)>& consume);
  bool has_rows(const Relation& relation);
  std::int64_t count_rows(const Relation& relation);

  /// Starts a node. `name` labels its statements in the log. A lost connection is replaced only
  /// here, because a running node must not continue without its lock and its transaction.
  void start_node(std::string name, QueryComment comment);
  /// Sets the `config` to apply before the node's first statement. It must outlive the node.
  void set_node_config(const Config& config) { config_ = &config; }
  /// Ends a node, successful or not: rolls back the open transaction, drops the node's temporary
  /// tables and releases its locks. As in dbt, no setting or temporary object is visible to the
  /// next node.
  void end_node() noexcept;

  /// Returns the SQL of the steps applied since `start_node` or the previous call.
  std::string take_applied_sql() { return std::exchange(applied_sql_, {}); }
  /// The `QueryResult::query_id` of the node's latest step that built or wrote a relation of the
  /// project.
  const std::string& get_main_query_id() const { return main_query_id_; }
  /// The text of the node's latest statement that failed.
  const std::string& get_failed_statement() const { return failed_statement_; }

  /// Cancels the running statement and rejects later ones, except for a rollback. Thread-safe.
  void cancel_statements();
  bool is_cancelled() const { return cancelled_; }
  /// Throws if the session is cancelled.
  void check_cancellation() const;

  Connection& get_connection();
  Warehouse& get_warehouse() const { return warehouse_; }

 private:
  friend class WriteProtocol;  // Only it sends a statement that cancellation must not prevent.

  /// Like `execute_sql`, but `cancel_statements` waits until `sql` has finished.
  void execute_uninterruptibly(std::string_view sql);
  /// Logs and sends `sql`, even if the session is cancelled. Does not track its effects.
  QueryResult send_sql(std::string_view sql, std::size_t max_rows);
  void track_statement_effects(std::string_view sql, bool succeeded);

  Warehouse& warehouse_;
  TransactionState transaction_;
  std::unique_ptr<SessionWrites> writes_;
  std::unique_ptr<WriteProtocol> protocol_;
  std::mutex connection_mutex_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Session> reader_;
  std::vector<std::string> locks_;
  std::atomic<bool> cancelled_ = false;
  bool is_connection_dirty_ = false;
  bool is_applying_step_ = false;
  const Config* config_ = nullptr;
  DropPolicy drop_policy_;
  std::string applied_sql_;
  std::string main_query_id_;
  std::string failed_statement_;
  std::string node_name_;
  QueryComment comment_;
  std::vector<Relation> temporary_tables_;
};

/// Calls `WriteProtocol::begin_writes`, and rolls the writes back unless they are committed.
class Transaction {
 public:
  explicit Transaction(Session& session) : protocol_(session.get_protocol()) {
    protocol_.begin_writes();
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { protocol_.rollback_writes(); }

  void commit_transaction() { protocol_.commit_writes(); }

 private:
  WriteProtocol& protocol_;
};

}  // namespace drumlin

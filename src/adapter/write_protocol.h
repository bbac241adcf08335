#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "adapter/conflict_detector.h"
#include "sql/step.h"

namespace drumlin {

class Session;
class ShadowTable;

/// The parts of a node's write. The protocol chooses their order relative to the commit.
struct NodeWrite {
  std::function<void()> build;     ///< Writes the rows and their records.
  std::function<void()> finalize;  ///< Applies grants, comments and post-hooks.
  /// Runs the audit if it is pending. Throws if the rows must not be published.
  std::function<void()> run_audit;
  /// Called if `finalize` will share the transaction of the rows, which a hook may then commit.
  std::function<void()> on_rows_written;
  /// Called after a failure that discards the rows but cannot undo the DDL of `build`.
  std::function<void()> on_ddl_retained;
};

struct TableReplacement {
  std::optional<Relation> existing;
  CreateTable step;  ///< The protocol sets `replace`, and may build the table under another name.
  /// If set, it is called instead of applying `step`, and returns the row count. Its SQL might not
  /// replace an existing relation.
  std::function<std::int64_t(const CreateTable& step)> create_with_macro;
  std::function<void(const Relation& relation)> drop_relation;
  /// Throws if the new table must not be published. May be null.
  std::function<void(const Relation& table, std::int64_t row_count)> verify;
  /// Null unless an audit is pending. Called if the table is published before the node commits.
  std::function<void()> run_audit;
  /// The new rows do not depend on `existing`, so a concurrent write to it is not a conflict.
  bool is_full_refresh = false;
  /// If false, the protocol may return 0 instead of querying the row count.
  bool needs_row_count = true;
};

struct ViewReplacement {
  std::optional<Relation> existing;
  std::string_view query;
  std::function<void()> create_view;
  std::function<void(const Relation& relation)> drop_relation;
  bool uses_macro = false;  ///< `create_view` executes the SQL of a project's macro.
};

/// A write to a stored table whose audit is pending.
struct AuditedWrite {
  Relation table;
  std::function<void()> write;  ///< May be called twice: on a clone, and then on `table`.
  std::function<void()> run_audit;
  /// Discards what `write` has reported so far.
  std::function<void()> discard_notes;
  bool audit_executes_ddl = false;
};

/// How one session makes a node's writes atomic, and isolates them from other runs. Shared code
/// states what to write, and the protocol chooses the statements. `Dialect::make_write_protocol`
/// creates one for each Session.
class WriteProtocol {
 public:
  explicit WriteProtocol(Session& session) : session_(session) {}
  WriteProtocol(const WriteProtocol&) = delete;
  WriteProtocol& operator=(const WriteProtocol&) = delete;
  virtual ~WriteProtocol() = default;

  /// The writes between `begin_writes` and `commit_writes` are published together. Each of these
  /// three does nothing if the session is already in the requested state.
  virtual void begin_writes() = 0;
  virtual void commit_writes() = 0;
  virtual void rollback_writes() noexcept = 0;

  /// Called by the session before it executes `step`.
  virtual void prepare_step(const Step& /*step*/) {}
  /// Call before executing `sql`, which writes the node's rows but is not a Step.
  virtual void prepare_custom_write(std::string_view sql) = 0;
  /// Called by the session when its node ends, before the rollback.
  virtual void end_node() noexcept {}

  /// Runs the parts of `write`. The caller then calls `commit_writes`.
  virtual void run_node_write(const NodeWrite& write) = 0;

  /// Calls `attempt` until it ends without a write conflict. After a conflict, rolls back, releases
  /// the session's locks and calls `on_conflict`, which may rethrow the WriteConflictError.
  virtual void run_with_conflict_retry(const std::function<void()>& attempt,
                                       const std::function<void()>& on_conflict) = 0;
  /// Calls `change`, which executes DDL on the locked table, while no other run can write it.
  virtual void run_with_conflict_check(ConflictCheck conflict_check,
                                       const std::function<void()>& change) = 0;

  /// Creates a table that does not exist, and returns its row count. If the table becomes visible
  /// before `commit_writes`, `before_publish` is called first and may prevent that by throwing.
  virtual std::int64_t create_table(const CreateTable& step,
                                    const std::function<void()>& before_publish) = 0;
  /// Whether `replace_table` would drop or empty a relation that the query may read. The caller
  /// must then stage the query's rows first.
  virtual bool must_stage_query(const TableReplacement& replacement) const = 0;
  /// Returns the row count. A failure leaves `existing` intact.
  virtual std::int64_t replace_table(TableReplacement replacement) = 0;
  virtual void replace_view(const ViewReplacement& replacement) = 0;
  /// Applies `steps` that add, drop and retype columns of `table`, whose current columns are
  /// `stored`. If the node fails, no stored value is lost.
  virtual void change_columns(const Relation& table, const Columns& stored,
                              std::span<const Step> steps) = 0;
  /// Prevents other runs from changing the columns of `table` until the node ends, if possible.
  virtual void lock_columns(const Relation& /*table*/) {}

  /// Call before setting the commit guard that protects a pending audit.
  virtual void prepare_audit() {}
  /// Calls `write.write` such that readers see nothing until the audit has passed.
  virtual void write_with_audit(const AuditedWrite& write) = 0;
  /// Returns the table that collects batches which must be published together, or null if they can
  /// be written to the stored table between `begin_writes` and `commit_writes`.
  virtual ShadowTable* get_shadow_table() { return nullptr; }

  /// Whether `rollback_writes` also undoes `change_columns`.
  virtual bool rolls_back_column_changes() const = 0;
  /// Whether `Session::lock_relation` blocks other runs, as opposed to detecting their writes.
  virtual bool has_exclusive_locks() const = 0;

  /// Whether any statement of `sql` may end the open transaction, explicitly or implicitly.
  bool may_end_transaction(std::string_view sql) const;

 protected:
  virtual bool may_commit_implicitly(std::string_view /*statement*/) const { return false; }

  Session& get_session() const { return session_; }

  /// Each of these three sends its statement unless the session is already in the requested state.
  void begin_transaction();
  /// Calls the commit guard, and then `before_commit` if it is not null.
  void commit_transaction(const std::function<void()>& before_commit = nullptr);
  void rollback_transaction() noexcept;

  /// Drops `table` even if the session is cancelled or disconnected. A failure is only a warning.
  void drop_table_unconditionally(const Relation& table) noexcept;

 private:
  Session& session_;
};

}  // namespace drumlin

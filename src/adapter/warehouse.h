#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "adapter/connection.h"
#include "adapter/dependents.h"
#include "adapter/dialect.h"
#include "project/project.h"

namespace drumlin {

class ChangeDetector;
class PythonRunner;
class Session;
class WriteTracker;

struct ForeignKey {
  Relation from;
  Relation to;
};

/// Counts the statements and commits of this process that may have changed rows. A fact about a
/// table is valid while the counter that was read before establishing it has not changed.
struct WriteCounters {
  /// All writes, including the Steps by which a node builds its own relation.
  std::atomic<std::uint64_t> all = 0;
  /// Writes to unknown relations: SQL from hooks, macros and operations.
  std::atomic<std::uint64_t> untracked = 0;
};

/// The database that a target names. It is opened by the first connection, and closed with this
/// object, which must outlive its connections. Thread-safe.
class Warehouse {
 public:
  Warehouse();
  virtual ~Warehouse();

  virtual const Dialect& get_dialect() const = 0;
  virtual std::unique_ptr<Connection> open_connection() = 0;

  /// Runs `change`, which replaces `relation` or alters its columns, and preserves the views that
  /// read `relation`. `change` may be rolled back and run again.
  virtual void preserve_dependents(Session& session, const Relation& relation,
                                   const std::function<void()>& change);

  /// Throws if `change` would drop a dependent object that the session's DropPolicy protects.
  /// Writes nothing.
  virtual void check_dependents(Session& /*session*/, const RelationChange& /*change*/) {}

  /// Runs `change`, which drops or retypes columns of `table`. Indexes that would prevent it are
  /// dropped first and re-created afterwards. Returns the column list of each index that was not
  /// re-created because one of its columns was dropped.
  virtual std::vector<std::string> run_without_indexes(Session& session, const Relation& table,
                                                       const std::function<void()>& change);

  /// Needed only with `foreign_keys_block_ddl`.
  virtual std::vector<ForeignKey> list_foreign_keys(Session& /*session*/) { return {}; }

  /// An in-memory DuckDB, which reads files for a warehouse without `accesses_local_files`.
  virtual Warehouse& get_file_reader();

  /// Returns null if changes to tables cannot be detected, so that every node must run.
  virtual ChangeDetector* get_change_detector() { return nullptr; }

  /// Returns null if the warehouse cannot run Python models.
  virtual PythonRunner* get_python_runner() { return nullptr; }

  WriteCounters& get_write_counters() { return write_counters_; }
  WriteTracker& get_write_tracker() { return *write_tracker_; }

 private:
  friend std::unique_ptr<Warehouse> make_warehouse(const Target& target);

  WriteCounters write_counters_;
  std::unique_ptr<WriteTracker> write_tracker_;
  const AdapterDescriptor* reader_adapter_ = nullptr;
  std::once_flag reader_once_flag_;
  std::unique_ptr<Warehouse> reader_;
};

/// Does not connect. An unsupported setting is rejected when the first connection is opened.
std::unique_ptr<Warehouse> make_warehouse(const Target& target);

}  // namespace drumlin

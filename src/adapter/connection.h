#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "sql/column.h"
#include "sql/relation.h"
#include "value/value.h"

namespace drumlin {

class BulkLoader;
class Catalog;
class Config;
class ConflictDetector;
class KeyScanner;
class SourceSession;
class StageReader;

/// The result of the last statement of a SQL text. Cells are the Python values that dbt's driver
/// returns.
struct QueryResult {
  Columns columns;
  std::vector<List> rows;
  std::optional<std::int64_t> rows_affected;
  std::optional<std::int64_t>
      rows_inserted;     ///< By a merge, if the warehouse reports inserts separately.
  std::string status;    ///< The warehouse's status text, if any: `INSERT 0 3`.
  std::string query_id;  ///< The warehouse's identifier of the statement, if the driver reports it.

  /// Returns the first cell of the first row, or none if there are no rows.
  Value get_scalar() const { return rows.empty() ? Value::make_none() : rows.front().front(); }
};

using RowConsumer = std::function<void(std::span<const List>)>;

inline constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

/// One connection to a warehouse, in autocommit mode until it executes `begin`. Used by one thread
/// at a time. Failures are Errors of kind Database. If the warehouse reports a line and column in
/// the SQL text, the Error's location has them, with no file.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Runs one or more statements, and fetches up to `max_rows` rows of the last.
  virtual QueryResult execute_sql(std::string_view sql, std::size_t max_rows) = 0;

  /// Runs one query and passes its rows to `consume`, in batches where the driver streams them.
  virtual void stream_rows(std::string_view query, const RowConsumer& consume) {
    consume(execute_sql(query, all_rows).rows);
  }

  /// Whether a transaction is open after the last statement, if the driver reports that without a
  /// query. Otherwise the session infers it from the statements.
  virtual std::optional<bool> is_in_transaction() const { return std::nullopt; }

  /// Stops the running statement, if any. Any thread may call it.
  virtual void cancel_statement() = 0;

  /// Acquires the lock of `relation`, or of its schema if it has no identifier, waiting while
  /// another run holds it. The lock must be released when the connection closes. No transaction is
  /// open during the call.
  virtual void lock_relation(const Relation& /*relation*/) {}
  /// Releases every lock that the connection holds. Called when its node ends.
  virtual void release_locks() {}

  /// Sets the comment for each later statement, where the dialect lacks `keeps_leading_comments`.
  virtual void set_query_comment(std::string_view /*comment*/) {}

  /// Undoes a node's changes to the session. Returns false if the connection must be closed
  /// instead.
  virtual bool reset_session_state() { return true; }

  /// Tells the connection that the command must not change any stored relation.
  virtual void set_read_only() {}

  /// Applies the connection-level settings in a node's `config`, replacing those of the previous
  /// node.
  virtual void apply_node_config(const Config& /*config*/) {}

  /// Whether the connection is broken and can no longer be used. Must not block.
  virtual bool is_disconnected() { return false; }

  virtual Catalog& get_catalog() = 0;

  /// The optional interfaces, which the connection owns. Each is null if it is not supported.
  virtual BulkLoader* get_bulk_loader() { return nullptr; }
  virtual StageReader* get_stage_reader() { return nullptr; }
  virtual KeyScanner* get_key_scanner() { return nullptr; }
  virtual ConflictDetector* get_conflict_detector() { return nullptr; }
  /// Not null if the dialect has a SqlTranslator.
  virtual SourceSession* get_source_session() { return nullptr; }
};

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "adapter/stored_relation.h"
#include "sql/step.h"

namespace drumlin {

class Session;

/// What a query's result depends on, other than its text and the relations that it reads.
struct QueryEnvironment {
  std::string settings;  ///< Opaque text: the server's version, the role, the time zone, ...
  std::string database;  ///< The current database.
  /// The schemas in which an unqualified relation name is looked up, in order.
  std::vector<std::string> search_path;
  /// The lowercase names of the user-defined functions that a call may resolve to.
  std::set<std::string> user_functions;
  /// A write to one table may change others, through a trigger or a cascading foreign key.
  bool has_triggers = false;
  /// Why no query can be tracked, if none can: `the database has triggers`.
  std::string obstacle;
};

/// Each field states one behaviour of a warehouse.
struct DetectionTraits {
  /// `read_stamp` is supported, because other processes can write while a command runs.
  bool has_stamps = true;
  /// A stamp never returns to an earlier value.
  bool has_monotonic_stamps = false;
  /// Scanning a table is worthwhile even if no model requires it by its `refresh_mode`.
  bool scans_by_default = true;
  /// An unqualified name in a view is first looked up in the view's schema.
  bool views_search_their_schema = true;
  /// Dropping a relation also drops the views that read it.
  bool drops_dependent_views = false;
  /// The schema that stores the state of every project, or empty to use one of the project's.
  std::string_view state_schema{};
};

/// The rows that a write removed from a table and inserted into it, as multisets. Each is a
/// relation name or a parenthesized query with the table's columns, or empty for no rows.
struct RowChanges {
  std::string removed;
  std::string inserted;
};

/// Finds the rows that the steps of one transaction change in one table.
class RowCapture {
 public:
  virtual ~RowCapture() = default;

  /// Called before `step`, which writes the table. Returns the SQL to execute instead of `sql`.
  virtual std::string intercept_step(const Step& step, std::string sql) = 0;
  /// Call before the commit. Returns nullopt if the changes are not known. They stay readable
  /// until the node ends.
  virtual std::optional<RowChanges> finish_capture() = 0;
};

/// One warehouse's means of telling whether a table has changed. Thread-safe.
class ChangeDetector {
 public:
  virtual ~ChangeDetector() = default;

  virtual DetectionTraits get_traits() const = 0;
  virtual QueryEnvironment read_environment(Session& session) = 0;

  /// Describes `relation`, which is fully qualified by its stored names, if it exists.
  virtual std::optional<StoredRelation> describe_relation(Session& session,
                                                          const Relation& relation) = 0;
  /// Describes, in few statements, some of `relations` and possibly others.
  virtual std::vector<StoredRelation> prefetch_relations(Session& /*session*/,
                                                         std::span<const Relation> /*relations*/) {
    return {};
  }
  /// Returns opaque text for the indexes, constraints, comments and grants of `relation`.
  virtual std::string read_properties(Session& session, const Relation& relation) = 0;

  /// Returns a nonempty text that two calls share only if `table` had the same rows at both.
  virtual std::string read_stamp(Session& /*session*/, const Relation& /*table*/) { return ""; }
  /// Blocks other writers of `table` until the transaction ends, if that is possible and needed.
  virtual void lock_table(Session& /*session*/, const Relation& /*table*/) {}

  /// Returns an integer expression for a 64-bit hash of the exact values of `columns`.
  virtual std::string render_row_hash(const StoredRelation& table,
                                      std::span<const Column> columns) const = 0;
  /// Returns an expression, never null, for a number below `bucket_count`, a power of two. Equal
  /// values of `type` have the same number. Empty if `type` is not supported.
  virtual std::string render_bucket(std::string_view value, const DataType& type,
                                    std::uint32_t bucket_count) const = 0;
  /// Returns the condition that `bucket`, a result of `render_bucket`, is one of `buckets`.
  virtual std::string render_bucket_filter(std::string_view bucket,
                                           std::span<const std::uint32_t> buckets,
                                           std::uint32_t bucket_count) const;
  /// Returns `expression` such that an error in one row gives null, if that is possible.
  virtual std::string render_try(std::string_view expression) const {
    return std::string(expression);
  }
  /// Returns a query that guesses the last `row_count` rows inserted into `table`, or else nothing.
  virtual std::string render_latest_rows(const StoredRelation& /*table*/,
                                         std::int64_t /*row_count*/) const {
    return "";
  }

  /// Returns null if the warehouse cannot capture the changes to `table`.
  virtual std::unique_ptr<RowCapture> begin_capture(Session& /*session*/,
                                                    const StoredRelation& /*table*/) {
    return nullptr;
  }
  /// Copies `rows`, a relation name or a parenthesized query, to a table that every session can
  /// read until the command ends, and returns its name. Empty if that is not supported.
  virtual std::string share_rows(Session& /*session*/, const std::string& /*rows*/) { return ""; }

  /// Without `has_stamps`: whether the database, when it was opened, was exactly as the call of
  /// `seal_database` with `token` and `directory` had left it.
  virtual bool was_sealed(const std::string& /*token*/,
                          const std::filesystem::path& /*directory*/) {
    return false;
  }
  /// Without `has_stamps`: whether anything was committed since the database was opened.
  virtual bool is_modified(Session& /*session*/) { return true; }
  /// Call after the last write. `token` must be unique, and committed to the database.
  virtual void seal_database(Session& /*session*/, const std::string& /*token*/,
                             const std::filesystem::path& /*directory*/) {}
};

/// Copies the rows of `query` to a new temporary table, and omits that from the node's SQL file.
/// Returns its name.
std::string stage_internal_rows(Session& session, std::string query);

}  // namespace drumlin

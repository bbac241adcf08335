#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adapter/catalog.h"
#include "adapters/snowflake/login.h"
#include "sql/statement.h"

namespace drumlin {

/// Returns `relation` with each part in the case in which Snowflake stores it, and marked as
/// quoted.
Relation to_stored_relation(const Relation& relation);

/// Executes `statement`. Returns an empty result if the object that it references does not exist.
QueryResult query_if_exists(Login& login, const std::string& statement);

/// Executes the SHOW `command` page by page, and returns all rows. Returns no rows if the object
/// that it references does not exist.
QueryResult fetch_show_rows(Login& login, const std::string& command);

/// A run's cache of Snowflake's catalog. Each schema is listed once. Every later statement is
/// tracked, and invalidates the entries that it may have changed. Thread-safe.
class CatalogCache {
 public:
  /// All methods take fully qualified relations from `to_stored_relation`.
  std::optional<Relation> find_relation(Login& login, const Relation& relation);
  Columns get_columns(Login& login, const Relation& relation);
  /// Whether the listing showed rows in `table`, and no later statement can have removed them.
  bool is_known_nonempty(const Relation& table);
  void invalidate_relation(const Relation& relation);
  void invalidate_schema(const Relation& schema);

  /// Invalidates the entries that `statement` may have changed, whether or not it succeeded.
  void track_statement(const StatementSummary& statement);

  /// Returns the staging tables of killed runs that were found in listings. Each is returned once.
  std::vector<Relation> take_abandoned_tables();

  /// These bypass the cache.
  static std::vector<Relation> list_relations(Login& login, const Relation& schema);
  static std::vector<RelationColumns> list_columns(Login& login, const Relation& schema);

 private:
  struct Entry {
    RelationKind kind = RelationKind::Unknown;
    bool has_rows = false;
    Columns columns;  ///< Empty unless the columns of the whole schema were read.
  };

  struct Schema {
    std::optional<StringMap<Entry>> entries;
    int described_table_count = 0;
  };

  Entry* find_valid_entry(const Relation& relation);
  void read_columns(Login& login, const Relation& schema);

  std::mutex mutex_;
  std::map<std::string, Schema> schemas_;
  /// Names that are never again served from the cache in any schema, because a statement's target
  /// may be unqualified, or a temporary table that only its session sees.
  std::set<std::string> invalidated_names_;
  std::map<std::string, std::optional<Relation>> abandoned_tables_;  ///< Empty once taken.
};

}  // namespace drumlin

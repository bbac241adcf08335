#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "adapter/session.h"
#include "common/once.h"
#include "sql/binder/table_schema.h"

namespace drumlin {

using SchemaPointer = std::shared_ptr<const TableSchema>;

/// Returns `schema`, which may be null, with the types that the projects of `dialect` use for them.
SchemaPointer to_source_schema(const Dialect& dialect, const SchemaPointer& schema);

/// With fewer relations, describing each one is faster than listing their schemas.
inline constexpr std::size_t min_relations_for_listing = 20;

inline constexpr const char* column_catalog_file_name = "column_catalog.json";

/// The columns of the warehouse's stored relations, which are read in one query per schema. A null
/// `session` means that the command is offline, and only the loaded catalog is used. Thread-safe.
class StoredSchemas {
 public:
  explicit StoredSchemas(const Project& project)
      : project_(project), dialect_(project.target.adapter->dialect) {}

  /// Returns null if `relation` does not exist or cannot be read.
  SchemaPointer find_schema(Session* session, const Relation& relation);
  /// Like `find_schema`, for the SQL of a source's `external_location`.
  SchemaPointer find_file_schema(Session* session, const std::string& location);

  /// Reads the catalog that `save_catalog` wrote for this target, if there is a valid one.
  void load_catalog();
  /// Writes what has been read to the target directory. The saved entries of other schemas stay.
  void save_catalog();

 private:
  /// Keyed by `get_relation_key` or by a location. A null schema has not been described yet.
  using Tables = std::map<std::string, SchemaPointer>;

  void list_schema(Session& session, const Relation& schema, const std::string& schema_key);
  SchemaPointer describe_table(const std::string& schema_key, const std::string& key,
                               const std::function<Columns()>& get_columns);
  /// Returns nullopt if there is no entry.
  std::optional<SchemaPointer> find_entry(const std::string& schema_key, const std::string& key);
  Dict read_saved_schemas() const;
  std::string get_target_label() const;

  const Project& project_;
  const Dialect& dialect_;
  OnceMap<std::string, bool> completed_requests_;
  std::mutex mutex_;
  std::map<std::string, Tables> schemas_;
  std::set<std::string> listed_schemas_;
};

}  // namespace drumlin

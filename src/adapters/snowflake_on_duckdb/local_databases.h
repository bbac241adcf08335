#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "adapter/warehouse.h"

namespace drumlin {

/// Returns the file name for `database`. Each byte but a letter, a digit, `_` and `-` is
/// percent-encoded, so that no name can denote another directory.
std::string encode_database_file_name(std::string_view database);

/// The databases of one target. Its own database is the profile's `path`, and each other one is a
/// file in the directory `PATH_STEM.databases`. Thread-safe.
class LocalDatabases {
 public:
  explicit LocalDatabases(const Target& target);

  /// The DuckDB warehouse, to which every existing database is attached when it is opened.
  Warehouse& get_host() const { return *host_; }

  bool has_database(const std::string& name);
  /// Creates and attaches the database `name`, with a schema PUBLIC, unless it exists.
  void create_database(const std::string& name);
  /// Detaches `name` and removes its file. Throws if the profile names the database.
  void drop_database(const std::string& name);

 private:
  bool is_attached(const std::string& name);

  std::filesystem::path directory_;      ///< Empty if the databases are in memory.
  std::set<std::string> profile_names_;  ///< In lower case, like `attached_names_`.
  std::unique_ptr<Warehouse> host_;
  std::mutex mutex_;
  std::set<std::string> attached_names_;  ///< A cache, which may lack some.
};

}  // namespace drumlin

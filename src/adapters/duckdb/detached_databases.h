#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "adapter/connection.h"
#include "adapters/duckdb/profile.h"

namespace drumlin {

/// Lets another process open the databases of a DuckDB instance, whose file locks would exclude it.
/// The instance keeps its settings, extensions and connections, none of which may be in use.
class DetachedDatabases {
 public:
  /// Lists the databases of `connection`, which must be new, and detaches nothing yet.
  DetachedDatabases(std::unique_ptr<Connection> connection, const Dict& profile);

  /// Checkpoints and detaches the writable files, and copies each in-memory database to a file in
  /// `directory`. Returns the statements by which another instance gets the same databases.
  std::vector<SetupStatement> detach_databases(const std::filesystem::path& directory);

  /// Throws if another process holds one of the files.
  void attach_databases();

  /// Maps each writable file to its modification time and the size of its write-ahead log.
  Dict get_file_versions() const;
  /// The result of `get_file_versions` just before the files were detached.
  const Dict& get_detached_versions() const { return detached_versions_; }

  bool is_default_in_memory() const;

 private:
  struct Database {
    bool is_writable_file() const { return !path.empty() && !is_read_only; }
    std::string render_attach() const;

    std::string quoted_name;
    std::string path;  ///< Empty for an in-memory database.
    bool is_read_only = false;
    bool is_default = false;
  };

  std::vector<SetupStatement> copy_to_file(const Database& database,
                                           const std::filesystem::path& path);

  std::unique_ptr<Connection> connection_;
  std::vector<SetupStatement> profile_setup_;
  std::vector<Database> databases_;  ///< The default database is first.
  Dict detached_versions_;
};

}  // namespace drumlin

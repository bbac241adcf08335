#include "adapters/duckdb/detached_databases.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "adapters/duckdb/duckdb.h"

namespace drumlin {
namespace {

/// The default database of the connection while the real one is detached.
constexpr std::string_view placeholder_name = "_drumlin_placeholder";

std::string render_literal(const std::string& text) {
  return get_duckdb_dialect().render_literal(text);
}

struct stat get_file_status(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status : decltype(status){};
}

}  // namespace

std::string DetachedDatabases::Database::render_attach() const {
  return fmt::format("attach if not exists {} as {}{}",
                     render_literal(path.empty() ? ":memory:" : path), quoted_name,
                     is_read_only ? " (read_only)" : "");
}

DetachedDatabases::DetachedDatabases(std::unique_ptr<Connection> connection, const Dict& profile)
    : connection_(std::move(connection)), profile_setup_(build_database_setup(profile)) {
  const QueryResult listing = connection_->execute_sql(
      "select database_name, coalesce(nullif(path, ':memory:'), ''), readonly, "
      "database_name = current_database() as is_default from duckdb_databases() "
      "where type = 'duckdb' and not internal and not starts_with(database_name, '_drumlin_') "
      "order by is_default desc",
      all_rows);
  for (const List& row : listing.rows) {
    databases_.push_back({.quoted_name = get_duckdb_dialect().quote_identifier(row[0].to_str()),
                          .path = row[1].to_str(),
                          .is_read_only = row[2].is_truthy(),
                          .is_default = row[3].is_truthy()});
  }
}

bool DetachedDatabases::is_default_in_memory() const {
  return !databases_.empty() && databases_.front().is_default && databases_.front().path.empty();
}

Dict DetachedDatabases::get_file_versions() const {
  Dict versions;
  for (const Database& database : databases_) {
    if (database.is_writable_file()) {
      const timespec modified_at = get_file_status(database.path).st_mtim;
      const std::int64_t nanoseconds = (modified_at.tv_sec * 1'000'000'000) + modified_at.tv_nsec;
      const std::int64_t log_size = get_file_status(database.path + ".wal").st_size;
      versions.set_value(database.path, List{nanoseconds, log_size});
    }
  }
  return versions;
}

std::vector<SetupStatement> DetachedDatabases::copy_to_file(const Database& database,
                                                            const std::filesystem::path& path) {
  std::filesystem::remove(path);
  connection_->execute_sql(
      fmt::format("attach {} as _drumlin_copy (storage_version {}); "
                  "copy from database {} to _drumlin_copy; detach _drumlin_copy",
                  render_literal(path), render_literal(std::string(duckdb_storage_version)),
                  database.quoted_name),
      0);
  return {{.setting = "path",
           .sql = fmt::format("attach {} as _drumlin_copy (read_only); "
                              "copy from database _drumlin_copy to {}; detach _drumlin_copy",
                              render_literal(path), database.quoted_name)}};
}

std::vector<SetupStatement> DetachedDatabases::detach_databases(
    const std::filesystem::path& directory) {
  std::vector<SetupStatement> setup = profile_setup_;
  for (const Database& database : databases_) {
    setup.push_back({.setting = "attach", .sql = database.render_attach()});
    if (database.path.empty()) {
      setup.append_range(
          copy_to_file(database, directory / fmt::format("{}.duckdb", setup.size())));
    } else if (database.is_writable_file()) {
      connection_->execute_sql("checkpoint " + database.quoted_name, 0);
    }
  }
  detached_versions_ = get_file_versions();
  connection_->execute_sql(fmt::format("attach ':memory:' as {0}; use {0}", placeholder_name), 0);
  for (const Database& database : databases_) {
    if (database.is_writable_file()) {
      connection_->execute_sql("detach " + database.quoted_name, 0);
    }
  }
  return setup;
}

void DetachedDatabases::attach_databases() {
  // The profile's statements have the options of its files, such as an encryption key.
  run_setup_statements(*connection_, profile_setup_);
  for (const Database& database : databases_) {
    connection_->execute_sql(database.render_attach(), 0);
  }
  connection_->execute_sql(
      fmt::format("reset search_path; detach database if exists {}", placeholder_name), 0);
}

}  // namespace drumlin

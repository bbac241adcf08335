#include "adapters/snowflake_on_duckdb/local_databases.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cstdlib>

#include "adapter/catalog.h"
#include "adapters/duckdb/duckdb.h"
#include "common/error.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr const char* in_memory_path = ":memory:";
constexpr std::string_view file_extension = ".duckdb";

/// A path that contains a colon denotes a remote service or an in-memory database.
fs::path get_databases_directory(std::string path) {
  if (path.contains(':')) {
    return {};
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && path.starts_with("~/")) {
    path.replace(0, 1, home);
  }
  return fs::absolute(path).replace_extension(".databases");
}

std::string decode_database_file_stem(std::string_view stem) {
  std::string name;
  for (std::size_t index = 0; index < stem.size(); ++index) {
    auto byte = static_cast<unsigned char>(stem[index]);
    if (byte == '%' && index + 2 < stem.size()) {
      std::from_chars(stem.data() + index + 1, stem.data() + index + 3, byte, 16);
      index += 2;
    }
    name += static_cast<char>(byte);
  }
  return to_upper(name);
}

std::set<fs::path> list_database_files(const fs::path& directory) {
  std::set<fs::path> files;
  std::error_code missing_directory;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, missing_directory)) {
    if (entry.path().extension() == file_extension) {
      files.insert(entry.path());
    }
  }
  return files;
}

}  // namespace

std::string encode_database_file_name(std::string_view database) {
  std::string name;
  for (const char character : to_lower(database)) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x80 && (std::isalnum(byte) != 0 || byte == '_' || byte == '-')) {
      name += character;
    } else {
      name += fmt::format("%{:02x}", byte);
    }
  }
  return name.append(file_extension);
}

LocalDatabases::LocalDatabases(const Target& target)
    : directory_(get_databases_directory(target.visible.get_value("path").to_str())) {
  Target host = target;
  const Value& configured = target.settings.get_value("attach");
  List attachments = configured.is_list() ? configured.as_list() : List();
  const auto get_file_name = get_duckdb_adapter().profile.default_database;
  for (const Value& attachment : attachments) {
    profile_names_.insert(to_lower(attachment["alias"].is_truthy()
                                       ? attachment["alias"].to_str()
                                       : get_file_name({{"path", attachment["path"].to_str()}})));
  }
  const bool is_target_attached = !profile_names_.insert(to_lower(target.database)).second;
  for (const fs::path& file : list_database_files(directory_)) {
    if (const std::string name = decode_database_file_stem(file.stem().string());
        !profile_names_.contains(to_lower(name))) {
      attachments.emplace_back(
          Dict{{"path", file.string()}, {"alias", get_duckdb_dialect().quote_identifier(name)}});
    }
  }
  if (!configured.has_value() || configured.is_list()) {  // The connection rejects anything else.
    host.settings.set_value("attach", std::move(attachments));
  }
  host_ = make_named_duckdb_warehouse(host, is_target_attached ? "" : target.database);
}

bool LocalDatabases::is_attached(const std::string& name) {
  const std::string key = to_lower(name);
  if (!attached_names_.contains(key) &&
      !host_->open_connection()->get_catalog().list_schemas({.database = name}).empty()) {
    attached_names_.insert(key);
  }
  return attached_names_.contains(key);
}

bool LocalDatabases::has_database(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return is_attached(name);
}

void LocalDatabases::create_database(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (is_attached(name)) {
    return;
  }
  const Dialect& dialect = get_duckdb_dialect();
  std::string location = dialect.render_literal(in_memory_path);
  std::string options;
  if (!directory_.empty()) {
    if (std::error_code cause; fs::create_directories(directory_, cause), cause) {
      throw Error(fmt::format("cannot create the directory {} for the database {}: {}",
                              directory_.string(), name, cause.message()));
    }
    location = dialect.render_literal((directory_ / encode_database_file_name(name)).string());
    options = fmt::format(" (storage_version '{}')", duckdb_storage_version);
  }
  // A separate connection, because a rollback of the caller's transaction would detach it.
  host_->open_connection()->execute_sql(
      fmt::format("attach {0} as {1}{2}; create schema if not exists {1}.PUBLIC", location,
                  dialect.quote_identifier(to_upper(name)), options),
      0);
}

void LocalDatabases::drop_database(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (profile_names_.contains(to_lower(name))) {
    throw Error(fmt::format("cannot drop the database {}, because the profile names it", name))
        .with_hint("drop its schemas instead");
  }
  host_->open_connection()->execute_sql("detach " + get_duckdb_dialect().quote_identifier(name), 0);
  attached_names_.erase(to_lower(name));
  if (!directory_.empty()) {
    const fs::path file = directory_ / encode_database_file_name(name);
    fs::remove(file);
    fs::remove(file.string() + ".wal");
  }
}

}  // namespace drumlin

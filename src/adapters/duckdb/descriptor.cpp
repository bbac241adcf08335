#include <array>
#include <filesystem>

#include "adapters/duckdb/duckdb.h"

namespace drumlin {
namespace {

constexpr auto macro_files = std::to_array<EmbeddedFile>({
#include "embedded_macros.inc"
});

/// DuckDB names a database after its file, up to the first dot.
std::string get_duckdb_database_name(const Dict& profile) {
  const std::string path = profile.get_value("path").to_str();
  if (path == ":memory:") {
    return "memory";
  }
  std::string name = path.substr(0, path.find('?'));
  name.erase(0, name.find_last_of("/:") + 1);
  name.erase(0, name.find_first_not_of('.'));
  return name.substr(0, name.find('.'));
}

/// A path that contains a colon denotes a remote service or an in-memory database.
bool is_missing_file(const Value& path) {
  std::error_code path_error;
  return path.is_truthy() && !path.to_str().contains(':') && !path.to_str().starts_with('~') &&
         !std::filesystem::exists(path.to_str(), path_error) && !path_error;
}

/// Removes missing database files from `target`, because DuckDB would create them.
Target remove_missing_files(Target target) {
  bool has_all_files = true;
  if (is_missing_file(target.settings.get_value("path"))) {
    target.settings.erase("path");
    has_all_files = false;
  }
  if (const Value attached = target.settings.get_value("attach").make_deep_copy();
      attached.is_list()) {
    const std::size_t removed_count = std::erase_if(attached.as_list(), [](const Value& entry) {
      return is_missing_file(entry["path"]) && !entry["path"].to_str().contains('=');
    });
    has_all_files = has_all_files && removed_count == 0;
    target.settings.set_value("attach", attached);
  }
  if (!has_all_files) {
    target.settings.erase("database");
  }
  return target;
}

/// With `retries`, a locked file would be waited for twice.
bool should_prefetch_connection(const Target& target) {
  std::error_code path_error;
  return !target.settings.contains("retries") &&
         std::filesystem::is_regular_file(target.settings.get_value("path").to_str(), path_error);
}

std::unique_ptr<Warehouse> make_file_reader() {
  const Dict offline_options{{"autoinstall_known_extensions", false}};
  return make_duckdb_warehouse(
      {.settings = {{"config_options", offline_options}, {"settings", Dict{{"TimeZone", "UTC"}}}}});
}

}  // namespace

const AdapterDescriptor& get_duckdb_adapter() {
  static const AdapterDescriptor adapter{
      .type = "duckdb",
      .dialect = get_duckdb_dialect(),
      .value_codec = get_duckdb_codec(),
      .make_warehouse = make_duckdb_warehouse,
      .make_file_reader = make_file_reader,
      .make_read_only_target = remove_missing_files,
      .should_prefetch_connection = should_prefetch_connection,
      .macro_files = macro_files,
      .profile = {.defaults = {{"path", ":memory:"},
                               {"schema", "main"},
                               {"settings", Dict{}},
                               {"external_root", "."},
                               {"disable_transactions", false}},
                  .visible = {"database", "schema", "path", "config_options", "extensions",
                              "extension_repositories", "settings", "external_root",
                              "use_credential_provider", "attach", "filesystems", "plugins",
                              "disable_transactions"},
                  .default_database = get_duckdb_database_name},
      .quoting = {{}, get_duckdb_dialect().get_identifier_quote()},
      .quoted_names_ignore_case = true,
      .materializations = {"view", "table", "incremental", "external", "table_function"},
  };
  return adapter;
}

}  // namespace drumlin

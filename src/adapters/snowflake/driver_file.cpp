#include "adapters/snowflake/driver_file.h"

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <vector>

#include "common/files.h"
#include "common/platform/library_names.h"
#include "common/platform/process.h"
#include "common/text.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Returns the package directories of the Python environment whose `bin` directory contains this
/// program.
std::vector<fs::path> list_package_directories() {
  std::error_code path_error;
  const fs::path bin_directory = get_executable_path().parent_path();
  if (bin_directory.filename() != "bin") {
    return {};
  }
  const fs::path prefix = bin_directory.parent_path();
  std::vector<fs::path> directories{prefix};  // as under `pip install --target`
  for (const char* library_directory : {"lib", "lib64"}) {
    for (const fs::path& python : fs::directory_iterator(prefix / library_directory, path_error)) {
      if (python.filename().string().starts_with("python3")) {
        directories.push_back(python / "site-packages");
        directories.push_back(python / "dist-packages");
      }
    }
  }
  return directories;
}

/// The directories that ADBC's driver manager searches for manifests, in its order.
std::vector<fs::path> list_manifest_directories() {
  const auto get_variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  std::vector<fs::path> directories;
  const auto add_directory = [&](const std::string& base, const char* suffix) {
    if (!base.empty()) {
      directories.push_back(fs::path(base) / suffix);
    }
  };
  for (const std::string& directory : split_string(get_variable("ADBC_DRIVER_PATH"), ":")) {
    add_directory(directory, "");
  }
  add_directory(get_variable("VIRTUAL_ENV"), "etc/adbc/drivers");
  add_directory(get_variable("CONDA_PREFIX"), "etc/adbc/drivers");
  if (const std::string config_home = get_variable("XDG_CONFIG_HOME"); config_home.empty()) {
    add_directory(get_variable("HOME"), ".config/adbc/drivers");
  } else {
    add_directory(config_home, "adbc/drivers");
  }
  directories.emplace_back("/etc/adbc/drivers");
  return directories;
}

/// Reads `Driver.shared`, which is a path, or a table of paths by platform.
std::optional<std::string> read_manifest_library(const fs::path& manifest) {
  for (const std::string& line : split_string(read_text_file(manifest), "\n")) {
    const std::size_t equals = line.find('=');
    const std::string_view key = trim_whitespace(std::string_view(line).substr(0, equals));
    if (equals == std::string::npos || (key != "shared" && key != "linux_amd64")) {
      continue;
    }
    const std::string_view value = trim_whitespace(std::string_view(line).substr(equals + 1));
    if (value.starts_with('"') || value.starts_with('\'')) {
      return std::string(value.substr(1, value.find(value.front(), 1) - 1));
    }
  }
  return std::nullopt;
}

}  // namespace

std::string find_snowflake_driver() {
  if (const char* driver_path = std::getenv("DRUMLIN_SNOWFLAKE_DRIVER")) {
    return driver_path;
  }
  for (const fs::path& directory : list_package_directories()) {
    const fs::path file = directory / "adbc_driver_snowflake" / library_names::snowflake_driver;
    if (std::error_code path_error; fs::exists(file, path_error)) {
      return file.string();
    }
  }
  for (const fs::path& directory : list_manifest_directories()) {
    const fs::path manifest = directory / "snowflake.toml";
    if (std::error_code path_error; fs::exists(manifest, path_error)) {
      if (std::optional<std::string> library = read_manifest_library(manifest)) {
        return *library;
      }
    }
  }
  return library_names::snowflake_driver;
}

}  // namespace drumlin

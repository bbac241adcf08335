#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "project/invocation.h"
#include "value/yaml.h"

// Reads and writes packages.yml, dependencies.yml and package-lock.yml.
namespace drumlin {

enum class PackageSource : std::uint8_t { Hub, Git, Tarball, Local };

/// One entry of a list of packages.
struct PackageRequest {
  PackageSource source = PackageSource::Hub;
  std::string address;  ///< A name on the hub, a URL or a path. It may contain a secret.
  std::vector<std::string> versions;  ///< Bounds for the hub; at most one revision for git.
  std::string subdirectory;
  Value fields;      ///< The entry, rendered.
  Value unrendered;  ///< The entry before rendering.
  Location location;

  /// Returns the unrendered address with secrets masked, which is safe to log or store.
  std::string get_masked_address() const;
};

using PackageRequests = std::vector<PackageRequest>;

/// Returns the YAML key of the address for `source`, such as `package` or `git`.
std::string_view get_address_key(PackageSource source);

/// Parses and validates one entry of a package list.
PackageRequest parse_request(const Value& fields, const Value& unrendered,
                             const Location& location);

/// Renders and parses the entries under the `packages` key of `file`.
PackageRequests parse_requests(const YamlDocument& file, const Invocation& invocation);

/// Returns the name of the file in `directory` that lists packages, packages.yml or
/// dependencies.yml, or nullopt if neither does. `prefix` is prepended to file names in errors.
std::optional<std::string> find_package_list(const std::filesystem::path& directory,
                                             const std::string& prefix);

/// Returns the lock file's `sha1_hash`, which both dbt and drumlin use to detect a changed package
/// list.
std::string compute_requests_hash(const PackageRequests& requests);

/// Serializes `content` as YAML in dbt's layout, which indents the list of packages.
std::string format_package_file(const Dict& content);

/// Returns the package list `text` with `entry` added, replacing any entry for the same package.
std::string add_package_entry(const std::string& text, const std::string& path, const Dict& entry);

}  // namespace drumlin

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "packages/hub.h"

namespace drumlin {

/// A package at one version.
struct PinnedPackage {
  PackageRequest request;
  std::string name;     ///< The name of its installation directory.
  std::string version;  ///< A version on the hub, or a commit.
  std::string newest_version;
  std::string tarball;  ///< The download URL of a hub package.
  std::filesystem::path
      directory;  ///< The current location of its files; empty until they are fetched.
  PackageRequests dependencies;
};

/// Resolves versions and fetches packages. It writes only under `staging_directory`.
class PackageResolver {
 public:
  PackageResolver(const Invocation& invocation, std::filesystem::path staging_directory)
      : invocation_(invocation),
        staging_directory_(std::move(staging_directory)),
        hub_(invocation.version_check) {}

  /// Returns the requested packages and their transitive dependencies, each at the newest version
  /// that satisfies every request for it.
  std::vector<PinnedPackage> resolve_requests(const PackageRequests& requests);

  /// Pins the packages of a lock file without resolving their dependencies.
  std::vector<PinnedPackage> pin_locked_packages(const PackageRequests& locked);

  /// Downloads each package whose `directory` is empty, and sets that field.
  void fetch_packages(std::vector<PinnedPackage>& packages) const;

 private:
  PinnedPackage pin_package(const PackageRequest& request);
  void checkout_package(PinnedPackage& package);
  void read_project(PinnedPackage& package) const;
  std::filesystem::path generate_staging_path() const;

  const Invocation& invocation_;
  std::filesystem::path staging_directory_;
  HubClient hub_;
};

/// Returns whether `path` is `directory` or a descendant of it, after resolving symbolic links.
bool is_inside_directory(const std::filesystem::path& path, const std::filesystem::path& directory);

}  // namespace drumlin

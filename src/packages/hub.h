#pragma once

#include <map>
#include <string>

#include "packages/package_list.h"

namespace drumlin {

/// One version of a package on the hub.
struct Release {
  std::string version;
  std::string newest_version;  ///< The version that would be selected without bounds.
  std::string project_name;
  std::string tarball;
  PackageRequests dependencies;
};

/// The package hub, or the mirror that `DBT_PACKAGE_HUB_URL` names.
class HubClient {
 public:
  /// If `version_check` is true, releases that require another version of dbt are skipped.
  explicit HubClient(bool version_check) : version_check_(version_check) {}

  /// Returns the newest release that satisfies all version bounds of `request`.
  Release select_release(const PackageRequest& request);

 private:
  const Dict& fetch_releases(const std::string& package);

  bool version_check_;
  std::map<std::string, Dict> releases_;
};

}  // namespace drumlin

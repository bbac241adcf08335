#pragma once

#include <optional>

#include "project/invocation.h"

namespace drumlin {

struct InstallOptions {
  bool upgrade = false;       ///< Resolve versions again, ignoring the lock file.
  bool lock_only = false;     ///< Write the lock file and install nothing.
  std::optional<Dict> added;  ///< An entry to add to the list of packages first.
};

/// Installs the packages that the project lists, replacing the contents of the packages directory.
/// On failure, the directory, the package list and the lock file are unchanged.
void install_packages(const Invocation& invocation, const InstallOptions& options);

}  // namespace drumlin

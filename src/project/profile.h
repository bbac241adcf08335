#pragma once

#include <filesystem>

#include "project/project.h"

namespace drumlin {

/// Returns the path of profiles.yml: the one in `--profiles-dir` if given, and otherwise the first
/// that exists in the current directory, `~/.dbt` and the project directory. Defaults to the path
/// in `~/.dbt`.
std::filesystem::path find_profiles_file(const Invocation& invocation);

/// Reads the selected output of the project's profile, and registers its secrets.
Target load_target(const Invocation& invocation, const Package& root,
                   const AdapterRegistry& registry);

}  // namespace drumlin

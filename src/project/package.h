#pragma once

#include <filesystem>

#include "project/project.h"

namespace drumlin {

/// Reads and validates the dbt_project.yml in `directory`. Resource settings stay unrendered,
/// because they may reference the target.
Package read_package(const Invocation& invocation, const std::filesystem::path& directory);

/// Renders all of the package's settings. `root_vars` are those of the root project's vars.yml.
void render_package(Package& package, const Invocation& invocation, const Target& target,
                    const Dict& root_vars);

/// Returns the variables in the vars.yml of `directory`, or an empty dict if there is no such file.
Dict read_vars_file(const std::filesystem::path& directory, const std::string& prefix);

/// Returns the source location of the package's top-level setting `key`.
Location locate_setting(const Package& package, std::string_view key);

}  // namespace drumlin

#pragma once

#include <string>

#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

/// Reads and renders every resource of the project and its packages in parallel, and resolves their
/// references. Throws one Error that aggregates all errors. Also sets the properties of `project`'s
/// macros.
Manifest build_manifest(Project& project);

/// A node of type SqlOperation for `--inline` SQL, with its references resolved.
Node parse_inline_sql(const Project& project, const Manifest& manifest, std::string sql);

}  // namespace drumlin

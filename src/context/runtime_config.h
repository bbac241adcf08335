#pragma once

#include "project/project.h"

namespace drumlin {

/// Returns the project's effective `quoting` setting for `database`, `schema` and `identifier`.
Dict get_quoting_settings(const Project& project);

/// Returns dbt's runtime configuration, which packages access as `adapter.config` or `ref.config`.
Value make_runtime_config(const Project& project);

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <string_view>

#include "project/invocation.h"
#include "value/object.h"

namespace drumlin {

/// Resolves a global that is available to every template, including those in YAML files: `env_var`,
/// `tojson`, `fromyaml`, `zip`, `set`, `log`, `print`, `call_local_md5_function`, `modules`,
/// `flags`, `run_started_at`, `invocation_id`, `dbt_version` and others. Returns undefined for any
/// other `name`. This `env_var` rejects secrets.
Value resolve_base_global(const Invocation& invocation, std::string_view name);

/// Whether `env_var` may read `DBT_ENV_SECRET_*`, which is allowed only in profiles.yml and
/// packages.yml.
enum class SecretAccess : std::uint8_t { Denied, Allowed };

/// Implements `env_var`.
Value read_env_var(const Arguments& arguments, SecretAccess secrets);

}  // namespace drumlin

#pragma once

#include <map>
#include <string>

#include "value/value.h"

namespace drumlin {

using DriverOptions = std::map<std::string, std::string>;

/// Returns the ADBC driver's options for a dbt-snowflake `profile`. Throws for an unsupported
/// setting. Makes no network request.
DriverOptions build_snowflake_options(const Dict& profile);

/// Whether the profile's `token` may expire within minutes, with no way to renew it.
bool has_short_lived_token(const Dict& profile);

/// If the `token` of `profile` is an OAuth refresh token, returns the profile with it exchanged for
/// an access token.
Dict with_access_token(Dict profile);

}  // namespace drumlin

#pragma once

#include <filesystem>

#include "common/error.h"
#include "value/value.h"

// Prevents a profile's passwords, tokens and keys from appearing in logs and artifacts.
namespace drumlin {

/// Registers the secrets among a target's settings. `visible` are the fields that templates see.
void add_profile_secrets(const Value& settings, const Dict& visible);

/// Replaces the message of `error` if its location in `profiles_file` sets a secret, which the
/// message might quote.
void redact_profile_error(Error& error, const std::filesystem::path& profiles_file);

}  // namespace drumlin

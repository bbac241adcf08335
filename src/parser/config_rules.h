#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "project/node.h"

// Merge and validation rules for config settings.
namespace drumlin {

/// Merges `layer` into `settings`: tags and hooks are appended, mappings such as `meta` merge one
/// level deep, a grant whose name starts with `+` adds grantees, and other settings are replaced.
/// Never mutates a value that `settings` shares with another dict.
void merge_config(Dict& settings, const Dict& layer, ResourceType type);

/// Returns the source location of a value, with an empty file if it is unknown.
using Locator = std::function<Location(const Value&)>;

/// Validates the merged `settings` and normalizes them to the manifest's format.
Config finalize_config(const Dict& settings, ResourceType type, const Locator& locate);

/// Merges a version's config into its model's, as dbt does: dicts recursively, lists by
/// concatenation.
Dict merge_recursively(Dict base, const Dict& layer);

/// Returns `defaults` updated with the entries of `overrides`.
Dict apply_defaults(Dict defaults, const Value& overrides);

/// Throws an Error with a suggestion unless `value` is one of `choices`.
void require_choice(std::string_view setting, const Value& value,
                    const std::vector<std::string>& choices, const Location& location = {});

}  // namespace drumlin

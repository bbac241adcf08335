#pragma once

#include <optional>
#include <string_view>

#include "value/value.h"

namespace drumlin {

/// Parses the unquoted YAML 1.1 scalar `text` as none, a bool, a number, a date or a datetime.
/// Returns nullopt if it is a string.
std::optional<Value> resolve_plain_scalar(std::string_view text);

/// Parses `text` according to `tag`, such as `tag:yaml.org,2002:int`.
Value resolve_tagged_scalar(std::string_view tag, std::string_view text);

}  // namespace drumlin

#pragma once

#include <vector>

#include "parser/parse_scope.h"

// Declarations in properties files that are never built: exposures, groups and macro properties.
namespace drumlin {

std::vector<Node> read_exposures(const ParseScope& scope);

/// Returns the groups by unique ID, in the manifest's format.
Dict read_groups(const ParseScope& scope);

/// Sets the properties of `macros`, and checks the syntax of the root project's macros.
void patch_macros(const ParseScope& scope, MacroTable& macros);

}  // namespace drumlin

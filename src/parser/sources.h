#pragma once

#include <vector>

#include "parser/parse_scope.h"

namespace drumlin {

/// Returns a node for each source table, with overrides applied, and for each of its tests.
std::vector<Node> read_sources(const ParseScope& scope);

}  // namespace drumlin

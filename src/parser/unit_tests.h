#pragma once

#include <vector>

#include "parser/parse_scope.h"

namespace drumlin {

/// Returns a node for each unit test and tested model version, with rows loaded from inline CSV,
/// `fixtures` and seeds. `manifest` must already contain the models.
std::vector<Node> read_unit_tests(const ParseScope& scope, const Manifest& manifest,
                                  const std::vector<ProjectFile>& fixtures);

}  // namespace drumlin

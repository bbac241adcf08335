#pragma once

#include <string>
#include <vector>

#include "graph/selector_spec.h"
#include "project/project.h"

namespace drumlin {

struct NamedSelector {
  std::string name;
  bool is_default = false;
  SelectorSpec spec;
  Value entry;  ///< The rendered entry of selectors.yml.
};

/// The selectors in the root project's selectors.yml; none if there is no such file.
std::vector<NamedSelector> read_selectors(const Project& project);

/// Builds the manifest's `selectors` section, with all shorthand definitions expanded.
Dict build_selectors_document(const std::vector<NamedSelector>& selectors);

}  // namespace drumlin

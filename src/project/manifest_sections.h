#pragma once

#include <array>
#include <string_view>

#include "project/node.h"

namespace drumlin {

/// The keys of manifest.json that hold enabled nodes.
inline constexpr std::array<std::string_view, 8> node_sections = {
    "nodes",         "sources",         "exposures",  "metrics",
    "saved_queries", "semantic_models", "unit_tests", "functions"};

constexpr std::string_view get_manifest_section(ResourceType type) {
  switch (type) {
    case ResourceType::Source:
      return "sources";
    case ResourceType::Exposure:
      return "exposures";
    case ResourceType::Metric:
      return "metrics";
    case ResourceType::SavedQuery:
      return "saved_queries";
    case ResourceType::SemanticModel:
      return "semantic_models";
    case ResourceType::UnitTest:
      return "unit_tests";
    case ResourceType::Function:
      return "functions";
    default:
      return "nodes";
  }
}

}  // namespace drumlin

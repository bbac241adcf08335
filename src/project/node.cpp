#include "project/node.h"

#include <algorithm>
#include <array>
#include <utility>

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 14> type_names = {
    "model",    "seed",      "snapshot",       "test",       "unit_test",
    "analysis", "operation", "sql_operation",  "function",   "source",
    "exposure", "metric",    "semantic_model", "saved_query"};
static_assert(type_names.size() == std::to_underlying(ResourceType::SavedQuery) + 1);

}  // namespace

std::string_view get_resource_type_name(ResourceType type) {
  return type_names[std::to_underlying(type)];
}

std::optional<ResourceType> parse_resource_type(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    return std::nullopt;
  }
  return static_cast<ResourceType>(found - type_names.begin());
}

std::string_view Node::get_materialization() const {
  const Value& setting = config.get_value("materialized");
  return setting.is_string() ? std::string_view(setting.as_string()) : std::string_view();
}

bool Node::has_relation() const {
  return type == ResourceType::Seed || type == ResourceType::Snapshot ||
         (type == ResourceType::Model && !is_ephemeral());
}

}  // namespace drumlin

#include "context/runtime_macro_calls.h"

#include <algorithm>
#include <utility>

namespace drumlin {

void RuntimeMacroCalls::record_call(const Node& node, const MacroEntry& macro) {
  if (std::ranges::contains(node.depends_on_macros, macro.unique_id)) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  std::vector<std::string>& macros = macros_by_node_[node.unique_id];
  if (!std::ranges::contains(macros, macro.unique_id)) {
    macros.push_back(macro.unique_id);
  }
}

void RuntimeMacroCalls::add_to_graph(const Value& graph) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [node, macros] : std::exchange(macros_by_node_, {})) {
    const Value& dependencies = graph["nodes"][node]["depends_on"]["macros"];
    for (const std::string& macro : macros) {
      if (dependencies.is_list() && !std::ranges::contains(dependencies.as_list(), Value(macro))) {
        dependencies.as_list().emplace_back(macro);
      }
    }
  }
}

}  // namespace drumlin

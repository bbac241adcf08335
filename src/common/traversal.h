#pragma once

#include <utility>
#include <vector>

namespace drumlin {

/// Calls `visit` for `start` and every item reachable through `get_parents`, each after its
/// parents. Skips items for which `is_done` returns true, as it must once an item has been visited.
/// The last parent is visited first. It is iterative, because chains of models can be long.
template <class Item>
void visit_parents_first(Item* start, const auto& get_parents, const auto& is_done,
                         const auto& visit) {
  std::vector<std::pair<Item*, bool>> pending{{start, false}};
  while (!pending.empty()) {
    const auto [item, is_ready] = pending.back();
    pending.pop_back();
    if (is_done(*item)) {
      continue;
    }
    if (is_ready) {
      visit(*item);
      continue;
    }
    pending.emplace_back(item, true);
    for (Item* parent : get_parents(*item)) {
      pending.emplace_back(parent, false);
    }
  }
}

}  // namespace drumlin

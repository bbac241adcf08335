#include "state/logic/ancestry.h"

#include <algorithm>
#include <ranges>

namespace drumlin {
namespace {

void add_if_schema_is_new(std::vector<const Node*>& models, const Node* model) {
  if (std::ranges::none_of(models, [&](const Node* other) {
        return other->relation.schema == model->relation.schema &&
               other->relation.database == model->relation.database;
      })) {
    models.push_back(model);
  }
}

}  // namespace

bool has_logic(const Node& node) {
  return node.type == ResourceType::Model || node.type == ResourceType::Function;
}

bool is_incremental_model(const Node& node) {
  return node.type == ResourceType::Model && node.get_materialization() == "incremental";
}

std::vector<const Node*> get_parents_with_logic(const Manifest& manifest, const Node& node) {
  std::vector<const Node*> parents;
  for (const std::string& id : node.depends_on_nodes) {
    if (const Node* parent = manifest.find_node(id); parent != nullptr && has_logic(*parent)) {
      parents.push_back(parent);
    }
  }
  return parents;
}

Ancestry build_incremental_ancestry(const Manifest& manifest) {
  Ancestry found;
  std::vector<const Node*> order;
  for (const Node& node : manifest.get_nodes()) {
    if (is_incremental_model(node)) {
      visit_parents_first(
          &node, [&](const Node& child) { return get_parents_with_logic(manifest, child); },
          [&](const Node& other) { return found.contains(&other); },
          [&](const Node& other) {
            found.try_emplace(&other);
            order.push_back(&other);
          });
    }
  }
  for (const Node* child : std::views::reverse(order)) {
    const std::vector<const Node*> nearest =
        is_incremental_model(*child) ? std::vector{child} : found.at(child);
    for (const Node* parent : get_parents_with_logic(manifest, *child)) {
      for (const Node* model : nearest) {
        add_if_schema_is_new(found.at(parent), model);
      }
    }
  }
  return found;
}

std::string get_selected_node_key(const Node& node) { return "selected " + node.unique_id; }

}  // namespace drumlin

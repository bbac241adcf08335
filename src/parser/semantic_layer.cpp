#include "parser/semantic_layer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "parser/descriptions.h"
#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 4> measure_keys = {"measure", "measures", "base_measure",
                                                          "conversion_measure"};
constexpr std::array<std::string_view, 7> metric_keys = {
    "metrics",       "numerator",   "denominator",      "input_metric",
    "input_metrics", "base_metric", "conversion_metric"};

Node make_semantic_node(const ParseScope& scope, ResourceType type, const PropertiesEntry& entry) {
  Node node = create_node(scope.project, type, entry);
  scope.configs.configure_node(node, get_entry_config(entry));
  apply_descriptions(scope, entry, node, entry["description"]);
  node.extra = entry.data.as_dict();
  for (const char* key : {"name", "description", "config", "tags"}) {
    node.extra.erase(key);
  }
  node.tags = collect_tags(entry.data);

  if (type == ResourceType::SemanticModel) {
    add_reference(scope.project, node, entry["model"], entry.locate_value(entry["model"]));
  }
  return node;
}

/// Wraps `data`, a mapping nested in `owner`, as an entry.
PropertiesEntry make_nested_entry(const PropertiesEntry& owner, const Value& data) {
  return {.owner = owner.owner,
          .section = owner.section,
          .name = data["name"].to_str(),
          .location = owner.locate_value(data),
          .data = data,
          .unrendered = data};
}

void add_model_semantic_nodes(const ParseScope& scope, const PropertiesEntry& model,
                              std::vector<Node>& nodes) {
  const Value& semantic_model = model["semantic_model"];
  if (!semantic_model.is_truthy() || semantic_model["enabled"] == false ||
      model["versions"].is_truthy()) {
    return;
  }
  const Value data =
      Dict{{"name", get_value_or(semantic_model["name"], model.name)},
           {"description", model["description"]},
           {"columns", get_value_or(model["columns"], List{})},
           {"primary_entity", get_value_or(model["primary_entity"], Value::make_none())},
           {"model", fmt::format("ref('{}')", model.name)}};
  if (const Value& dimension = model["agg_time_dimension"]; dimension.has_value()) {
    data.as_dict().set_value("defaults", Dict{{"agg_time_dimension", dimension}});
  }
  nodes.push_back(
      make_semantic_node(scope, ResourceType::SemanticModel, make_nested_entry(model, data)));
  const std::string owner = nodes.back().unique_id;
  for (const Value& metric : model.get_named_items(model.data, "metrics")) {
    Node& node = nodes.emplace_back(
        make_semantic_node(scope, ResourceType::Metric, make_nested_entry(model, metric)));
    if (get_value_or(metric["type"], "simple") == "simple") {
      node.depends_on_nodes = {owner};
    }
  }
}

/// Appends to `names` the items under any of `keys`, at any depth. An item is a string or a mapping
/// with a `name`.
void collect_names(const Value& part, std::span<const std::string_view> keys,
                   std::vector<std::string>& names) {
  for (const auto& [key, value] : get_dict_entries(part)) {
    if (!std::ranges::contains(keys, key.to_str())) {
      if (key != "meta") {
        collect_names(value, keys, names);
      }
      continue;
    }
    for (const Value& item : value.is_list() ? value.as_list() : List{value}) {
      // A call of `metric` is recorded as the list of its arguments.
      const Value& name = item.is_list() && item.is_truthy() ? item.as_list().back() : item;
      if (name.has_value()) {
        append_unique(names, (name.is_dict() ? name["name"] : name).to_str());
      }
    }
  }
}

void link_semantic_node(Node& node, std::string_view kind, std::span<const std::string_view> keys,
                        const StringMap<std::string>& owners, DiagnosticCollector& diagnostics) {
  std::vector<std::string> names;
  collect_names(node.extra, keys, names);
  for (const std::string& name : names) {
    if (const auto owner = owners.find(name); owner != owners.end()) {
      append_unique(node.depends_on_nodes, owner->second);
    } else {
      diagnostics.add_error(
          Error(node.location, fmt::format("{} depends on a {} named '{}' which was not found",
                                           node.unique_id, kind, name)));
    }
  }
}

}  // namespace

std::vector<Node> read_semantic_layer(const ParseScope& scope) {
  std::vector<Node> all = build_section_nodes(
      scope, "models", [&](const PropertiesEntry& entry, std::vector<Node>& nodes) {
        add_model_semantic_nodes(scope, entry, nodes);
      });
  for (const auto& [section, type] : {std::pair("semantic_models", ResourceType::SemanticModel),
                                      std::pair("metrics", ResourceType::Metric),
                                      std::pair("saved_queries", ResourceType::SavedQuery)}) {
    all.append_range(build_section_nodes(
        scope, section, [&](const PropertiesEntry& entry, std::vector<Node>& nodes) {
          nodes.push_back(make_semantic_node(scope, type, entry));
        }));
  }
  return all;
}

void link_semantic_layer(Manifest& manifest, DiagnosticCollector& diagnostics) {
  StringMap<std::string> measures;
  StringMap<std::string> metrics;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::Metric) {
      metrics[node.name] = node.unique_id;
    } else if (node.type == ResourceType::SemanticModel) {
      for (const Value& measure : get_list_items(node.extra.get_value("measures"))) {
        measures[measure["name"].to_str()] = node.unique_id;
        if (measure["create_metric"].is_truthy()) {
          metrics.emplace(measure["name"].to_str(), node.unique_id);
        }
      }
    }
  }
  for (Node& node : manifest.get_nodes()) {
    if (node.type == ResourceType::SemanticModel && !node.depends_on_nodes.empty()) {
      const Relation& relation = manifest.find_node(node.depends_on_nodes.front())->relation;
      node.extra.set_value("node_relation", Dict{{"alias", relation.identifier},
                                                 {"schema_name", relation.schema},
                                                 {"database", relation.database},
                                                 {"relation_name", relation.render_name()}});
    }
    if (node.type == ResourceType::Metric) {
      link_semantic_node(node, "measure", measure_keys, measures, diagnostics);
    }
    if (node.type == ResourceType::Metric || node.type == ResourceType::SavedQuery ||
        node.type == ResourceType::Exposure) {
      link_semantic_node(node, "metric", metric_keys, metrics, diagnostics);
    }
  }
}

}  // namespace drumlin

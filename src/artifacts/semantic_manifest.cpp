#include "artifacts/semantic_manifest.h"

#include <initializer_list>

#include "project/node_document.h"

namespace drumlin {
namespace {

List build_node_documents(const Manifest& manifest, ResourceType type,
                          std::initializer_list<std::string_view> keys) {
  List found;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type != type) {
      continue;
    }
    Dict document;
    for (const std::string_view key : keys) {
      document.set_value(key, key == "config" ? Dict{{"meta", node.config.get_value("meta")}}
                                              : get_node_field(node, key));
    }
    found.emplace_back(std::move(document));
  }
  return found;
}

Value build_time_spine(const Node& model, const Value& spine) {
  const Value& column = spine["standard_granularity_column"];
  const Value granularity = get_node_field(model, "columns")[column.to_str()]["granularity"];
  const Value& custom = spine["custom_granularities"];
  return Dict{{"node_relation", Dict{{"alias", model.relation.identifier},
                                     {"schema_name", model.relation.schema},
                                     {"database", get_node_field(model, "database")},
                                     {"relation_name", get_node_field(model, "relation_name")}}},
              {"primary_column", Dict{{"name", column}, {"time_granularity", granularity}}},
              {"custom_granularities", custom.has_value() ? custom : List()}};
}

Value build_project_configuration(const Manifest& manifest) {
  List spines;
  List named_spines;
  for (const Node& node : manifest.get_nodes()) {
    if (node.type != ResourceType::Model) {
      continue;
    }
    if (const Value& spine = node.extra.get_value("time_spine"); spine.has_value()) {
      spines.push_back(build_time_spine(node, spine));
    }
    // The older way to declare a time spine is to give a model this name.
    if (node.name == "metricflow_time_spine") {
      named_spines.emplace_back(Dict{{"location", node.relation.render_name()},
                                     {"column_name", "date_day"},
                                     {"grain", "day"}});
    }
  }
  return Dict{{"time_spine_table_configurations", std::move(named_spines)},
              {"metadata", Value::make_none()},
              {"time_spines", std::move(spines)}};
}

}  // namespace

JsonFile build_semantic_manifest(const Manifest& manifest) {
  JsonFile file;
  file.add_value(
      "semantic_models",
      build_node_documents(manifest, ResourceType::SemanticModel,
                           {"name", "defaults", "description", "node_relation", "primary_entity",
                            "entities", "measures", "dimensions", "label", "metadata", "config"}));
  file.add_value("metrics",
                 build_node_documents(manifest, ResourceType::Metric,
                                      {"name", "description", "type", "type_params", "filter",
                                       "metadata", "label", "config", "time_granularity"}));
  file.add_value("project_configuration", build_project_configuration(manifest));
  file.add_value("saved_queries", build_node_documents(manifest, ResourceType::SavedQuery,
                                                       {"name", "query_params", "description",
                                                        "metadata", "label", "exports", "tags"}));
  return file;
}

}  // namespace drumlin

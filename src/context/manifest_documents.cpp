// Implements `model`, `graph` and `selected_resources`.
#include "common/parallel.h"
#include "context/name_resolution.h"
#include "project/manifest_sections.h"
#include "project/node_document.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// Removes the null entries of `document`. If `known_keys` is given, removes only those whose key
/// it contains.
void remove_nulls(const Value& document, const Dict* known_keys = nullptr) {
  if (!document.is_dict()) {
    return;
  }
  Dict retained;
  for (const auto& [key, value] : document.as_dict()) {
    if (!value.is_none() || (known_keys != nullptr && known_keys->find_value(key) == nullptr)) {
      retained.set_value(key, value);
    }
  }
  document.as_dict() = std::move(retained);
}

/// Removes the null fields of the dataclass, or list of dataclasses, under each of `keys`.
void remove_nested_nulls(const Value& document, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    remove_nulls(document[key]);
    for (const Value& item : get_list_items(document[key])) {
      remove_nulls(item);
    }
  }
}

void remove_config_nulls(const Value& config, const Dict* defaults) {
  remove_nulls(config, defaults);
  remove_nested_nulls(config, {"docs", "contract", "latest_version_pointer", "pre-hook",
                               "post-hook", "snapshot_meta_column_names", "freshness"});
  remove_nested_nulls(config["freshness"], {"build_after", "warn_after", "error_after"});
}

void prepare_columns(const ContextState& state, const Value& model) {
  if (!model["columns"].is_dict()) {
    return;
  }
  const bool alias_types = model["contract"]["alias_types"].is_truthy();
  for (const auto& [name, column] : model["columns"].as_dict()) {
    remove_nulls(column);
    remove_nested_nulls(column, {"constraints"});
    if (const Value& type = column["data_type"]; alias_types && type.is_string()) {
      column.as_dict().set_value("data_type", state.get_dialect().translate_type(type.as_string()));
    }
  }
}

Value build_graph(const ContextState& state) {
  const Manifest& manifest = state.scope->manifest;
  Dict graph;
  for (const char* section : {"exposures", "functions", "groups", "metrics", "nodes", "sources",
                              "semantic_models", "saved_queries", "unit_tests"}) {
    graph.set_value(section, Dict());
  }
  graph.set_value("groups", Value(manifest.groups).make_deep_copy());
  const std::deque<Node>& nodes = manifest.get_nodes();
  List documents(nodes.size());
  run_in_parallel(nodes.size(), [&](std::size_t index) {
    documents[index] = make_node_document(nodes[index]);
    if (Value deferred_relation = state.find_defer_relation(nodes[index]);
        deferred_relation.has_value()) {
      documents[index].as_dict().set_value("defer_relation", std::move(deferred_relation));
    }
  });
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    graph.get_value(get_manifest_section(nodes[index].type))
        .as_dict()
        .set_value(nodes[index].unique_id, documents[index]);
  }
  for (const Node& test : manifest.detached_tests) {
    graph.get_value("nodes").as_dict().set_value(test.unique_id, make_node_document(test));
  }
  return graph;
}

}  // namespace

Value build_model_document(ContextState& state) {
  // Unlike an entry of `graph`, dbt's `model` has no key for a field that is null.
  Value model = make_node_document(state.node);
  if (const Value deferred_relation = state.find_defer_relation(state.node);
      deferred_relation.has_value()) {
    remove_config_nulls(deferred_relation["config"], state.node.config.get_defaults());
    model.as_dict().set_value("defer_relation", deferred_relation);
  }
  remove_nulls(model);
  remove_nested_nulls(
      model, {"docs", "contract", "constraints", "refs", "test_metadata", "defer_relation"});
  remove_config_nulls(model["config"], state.node.config.get_defaults());
  if (const Value& config = model["config"]; config.is_dict()) {
    config.as_dict().update_entries(state.get_batch_config());
  }
  prepare_columns(state, model);
  model.as_dict().update_entries(state.model_additions);
  return model;
}

Value get_graph_document(ContextState& state) {
  if (!state.is_executing()) {
    return Dict();
  }
  Value& graph = state.lock_run_context().graph;
  if (graph.is_undefined()) {
    graph = build_graph(state);
  }
  state.scope->run_context->runtime_macro_calls.add_to_graph(graph);
  return graph;
}

Value get_selected_resources(ContextState& state) {
  if (!state.is_executing()) {
    return List();
  }
  Value& selected = state.lock_run_context().selected_resources;
  if (selected.is_undefined()) {
    selected = Value::from_strings(state.scope->selected);
  }
  return selected;
}

}  // namespace drumlin

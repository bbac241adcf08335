#include "parser/patches.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/parallel.h"
#include "parser/config_rules.h"
#include "parser/descriptions.h"
#include "parser/patch_matching.h"
#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

/// Returns the entry's `config`, merged with the settings that may also be top-level keys.
Dict get_rendered_config(const Patch& patch) {
  const PropertiesEntry& entry = *patch.entry;
  Dict config = entry.get_mapping(entry.data, "config");
  for (const char* key : {"meta", "docs", "group", "contract", "access"}) {
    if (!entry[key].has_value()) {
      continue;
    }
    if (config.contains(key)) {
      throw Error(entry.location,
                  fmt::format("found {} both in `config` and as a top-level key", key))
          .with_hint("keep only the one under `config`");
    }
    config.set_value(key, entry[key]);
  }
  for (const char* key : {"docs", "access"}) {
    if (patch.version[key].has_value()) {
      config.set_value(key, patch.version[key]);
    }
  }
  return merge_recursively(std::move(config), entry.get_mapping(patch.version, "config"));
}

const Value& get_unrendered_config(const Patch& patch) {
  for (const Value& version : get_list_items(patch.entry->unrendered["versions"])) {
    if (patch.version.is_dict() && version["v"] == patch.version["v"]) {
      return version["config"];
    }
  }
  return patch.entry->unrendered["config"];
}

NodeConfigLayers build_config_layers(UnpatchedNode& unpatched, const Patch* patch) {
  Dict config = patch != nullptr ? get_rendered_config(*patch) : Dict();
  if (unpatched.node.type == ResourceType::Model && unpatched.node.language == "python" &&
      !config.contains("materialized")) {
    config.set_value("materialized", "table");
  }
  NodeConfigLayers node_config = std::move(unpatched.inline_config);
  Dict unrendered = patch != nullptr
                        ? merge_recursively(config, get_dict_entries(get_unrendered_config(*patch)))
                        : config;
  unrendered.update_entries(node_config.unrendered);
  node_config.unrendered = std::move(unrendered);
  node_config.document = patch != nullptr ? &*patch->entry->owner->document : nullptr;
  node_config.layers.insert(node_config.layers.begin(), std::move(config));
  return node_config;
}

/// Returns the version's value of `key`, falling back to the model's.
const Value& get_version_property(const Patch& patch, std::string_view key) {
  return patch.version[key].is_truthy() ? patch.version[key] : (*patch.entry)[key];
}

void add_foreign_keys(const ParseScope& scope, const PropertiesEntry& entry, Node& node,
                      const List& constraints) {
  for (const Value& constraint : constraints) {
    if (constraint["type"] == "foreign_key" && constraint["to"].is_truthy()) {
      add_reference(scope.project, node, constraint["to"], entry.locate_value(constraint["to"]));
    }
  }
}

void set_deprecation_date(const Patch& patch, Node& node) {
  const Value& date =
      (patch.version.is_dict() ? patch.version : patch.entry->data)["deprecation_date"];
  if (!date.has_value()) {
    return;
  }
  const std::optional<Instant> instant = parse_instant(date.to_str());
  if (!instant) {
    throw Error(patch.entry->locate_value(date),
                fmt::format("`deprecation_date` must be a date such as "
                            "2030-01-31, not {}",
                            date.to_repr()));
  }
  node.extra.set_value("deprecation_date",
                       replace_substrings(format_sql_timestamp(*instant), " ", "T") + "+00:00");
}

void patch_model(const ParseScope& scope, const Patch& patch, Node& node) {
  const PropertiesEntry& entry = *patch.entry;
  const List constraints = read_constraints(
      entry,
      entry.get_list(patch.version["constraints"].is_truthy() ? patch.version : entry.data,
                     "constraints"),
      true);
  add_foreign_keys(scope, entry, node, constraints);
  for (const ColumnInfo& column : node.columns) {
    add_foreign_keys(scope, entry, node, column.constraints);
  }
  if (!constraints.empty()) {
    node.extra.set_value("constraints", constraints);
  }
  if (entry["time_spine"].is_dict()) {
    node.extra.set_value(
        "time_spine",
        select_keys(entry["time_spine"], {{"standard_granularity_column", Value::make_none()},
                                          {"custom_granularities", List{}}}));
  }
  set_deprecation_date(patch, node);
}

Dict read_function_signature(const PropertiesEntry& entry, const Value& function) {
  const Value none = Value::make_none();
  List arguments;
  for (const Value& argument : entry.get_named_items(function, "arguments")) {
    arguments.emplace_back(select_keys(
        argument,
        {{"name", none}, {"data_type", none}, {"description", none}, {"default_value", none}}));
  }
  const Value& returns = function["returns"];
  return {{"arguments", std::move(arguments)},
          {"returns", returns.is_dict()
                          ? select_keys(returns, {{"data_type", none}, {"description", none}})
                          : none}};
}

void patch_function(const PropertiesEntry& entry, Node& node) {
  if (!entry["returns"]["data_type"].has_value()) {
    throw Error(entry.location,
                fmt::format("function '{}' needs `returns` with a `data_type`", entry.name));
  }
  if (entry["overloads"].is_truthy()) {
    throw Error(entry.locate_value(entry["overloads"]),
                "`overloads` of a function are not supported")
        .with_hint("define a separate function for each signature");
  }
  node.extra.update_entries(read_function_signature(entry, entry.data));
  node.extra.set_value("relation_name", node.relation.render_name());
}

void apply_patch(const ParseScope& scope, const Patch& patch, Node& node) {
  const PropertiesEntry& entry = *patch.entry;
  node.patch_path =
      fmt::format("{}://{}", entry.get_package(), entry.get_file().original_file_path);
  apply_descriptions(scope, entry, node, get_version_property(patch, "description"),
                     patch.get_columns());
  if (node.type == ResourceType::Model) {
    patch_model(scope, patch, node);
  } else if (node.type == ResourceType::Function) {
    patch_function(entry, node);
  }
}

bool is_date(const Value& value) {
  return value.is_string() && value.as_string().size() == std::string_view("2024-01-31").size() &&
         parse_instant(value.as_string());
}

void patch_node(const ParseScope& scope, UnpatchedNode& unpatched, const Patch* patch) {
  Node& node = unpatched.node;
  configure_and_name_node(scope, node, build_config_layers(unpatched, patch));
  if (const Value& begin = node.config.get_value("begin");
      node.config.get_value("incremental_strategy") == "microbatch" && is_date(begin)) {
    node.config.set_value("begin", begin.to_str() + "T00:00:00");
  }
  if (patch == nullptr || get_rendered_config(*patch).empty()) {
    node.unrendered_config.update_entries(unpatched.literal_config);
  }
  if (node.type != ResourceType::Test) {
    render_hooks(scope.project, node);
  }
  if (patch != nullptr) {
    scope.diagnostics.capture_errors(patch->entry->location,
                                     [&] { apply_patch(scope, *patch, node); });
  }
}

bool matches_column(const Value& column_filter, const Value& column) {
  return column_filter == "*" || column_filter == "all" ||
         std::ranges::contains(get_list_items(column_filter), column["name"]);
}

}  // namespace

List Patch::get_columns() const {
  List columns = entry->get_named_items(entry->data, "columns");
  List version_columns;
  for (const Value& item : entry->get_list(version, "columns")) {
    if (item["name"].has_value()) {
      version_columns.push_back(item);
    } else {
      std::erase_if(columns, [&](const Value& column) {
        return !matches_column(get_value_or(item["include"], "*"), column) ||
               matches_column(item["exclude"], column);
      });
    }
  }
  columns.append_range(version_columns);
  return columns;
}

const List& Patch::get_tests() const {
  const bool has_version_tests = version["data_tests"].has_value() || version["tests"].is_truthy();
  return entry->get_tests(has_version_tests ? version : entry->data);
}

std::deque<Patch> patch_nodes(const ParseScope& scope, std::deque<UnpatchedNode>& unpatched_nodes) {
  PatchMatches matches = match_patches(scope, unpatched_nodes);
  run_in_parallel(unpatched_nodes.size(), [&](std::size_t i) {
    UnpatchedNode& unpatched = unpatched_nodes[i];
    if (!unpatched.failed) {
      unpatched.failed = !scope.diagnostics.capture_errors(
          unpatched.node.location, [&] { patch_node(scope, unpatched, matches.by_node_index[i]); });
    }
  });
  return std::move(matches.patches);
}

}  // namespace drumlin

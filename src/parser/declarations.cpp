#include "parser/declarations.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/parallel.h"
#include "parser/config_rules.h"
#include "parser/descriptions.h"
#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

Dict read_owner(const PropertiesEntry& entry) {
  const Value& owner = entry["owner"];
  if (!owner["name"].has_value() && !owner["email"].has_value()) {
    throw Error(fmt::format("'{}' needs an `owner` with a `name` or an `email`", entry.name));
  }
  return apply_defaults({{"email", Value::make_none()}, {"name", Value::make_none()}}, owner);
}

Node read_exposure(const ParseScope& scope, const PropertiesEntry& entry) {
  const Value none = Value::make_none();
  Node node = create_node(scope.project, ResourceType::Exposure, entry);
  scope.configs.configure_node(node, get_entry_config(entry));
  require_choice("type", entry["type"], {"dashboard", "notebook", "analysis", "ml", "application"});
  if (entry["maturity"].has_value()) {
    require_choice("maturity", entry["maturity"], {"low", "medium", "high"});
  }
  node.tags = collect_tags(Dict{{"tags", entry["tags"]}, {"config", node.config.get_settings()}});
  std::ranges::sort(node.tags);
  node.config.set_value("tags", Value::from_strings(node.tags));
  node.config.set_value(
      "meta", apply_defaults(get_dict_entries(entry["meta"]), node.config.get_value("meta")));
  apply_descriptions(scope, entry, node, entry["description"]);
  node.extra =
      select_keys(entry.data, {{"type", none}, {"label", none}, {"maturity", none}, {"url", none}});
  node.extra.update_entries(
      {{"owner", read_owner(entry)}, {"meta", node.config.get_value("meta")}});
  for (const Value& expression : entry.get_list(entry.data, "depends_on")) {
    add_reference(scope.project, node, expression, entry.locate_value(expression));
  }
  return node;
}

void check_macro_arguments(const ParseScope& scope, const PropertiesEntry& entry,
                           const MacroEntry& macro) {
  std::vector<std::string> documented_names;
  for (const Value& argument : entry.get_named_items(entry.data, "arguments")) {
    documented_names.push_back(argument["name"].to_str());
  }
  if (!documented_names.empty() && documented_names != macro.macro.get_parameters()) {
    scope.diagnostics.add_warning(
        "InvalidMacroAnnotation", entry.location,
        fmt::format("The arguments in the yaml for macro {} ({}) do not match the "
                    "jinja definition ({})",
                    macro.name, join_strings(documented_names, ", "),
                    join_strings(macro.macro.get_parameters(), ", ")));
  }
}

Dict read_macro_properties(const ParseScope& scope, const PropertiesEntry& entry) {
  List doc_block_ids;
  List arguments;
  for (const Value& argument : entry.get_named_items(entry.data, "arguments")) {
    arguments.emplace_back(Dict{
        {"name", argument["name"]},
        {"type", get_value_or(argument["type"], Value::make_none())},
        {"description", render_description(scope, entry, argument["description"], doc_block_ids)}});
  }
  const Value meta = collect_meta(entry.data);
  const Value docs = select_keys(get_value_or(entry["config"]["docs"], entry["docs"]),
                                 {{"show", true}, {"node_color", Value::make_none()}});
  Dict properties = {
      {"description", render_description(scope, entry, entry["description"], doc_block_ids)},
      {"meta", meta},
      {"docs", docs},
      {"config", Dict{{"meta", meta}, {"docs", docs}}},
      {"patch_path",
       fmt::format("{}://{}", entry.get_package(), entry.get_file().original_file_path)}};
  if (!arguments.empty()) {
    properties.set_value("arguments", std::move(arguments));
  }
  return properties;
}

void patch_macro(const ParseScope& scope, const PropertiesEntry& entry, MacroEntry& macro) {
  if (!macro.properties.empty()) {
    throw Error(fmt::format("macro '{}' is described twice; the other entry is in {}", macro.name,
                            macro.properties.get_value("patch_path").to_str()));
  }
  macro.properties = read_macro_properties(scope, entry);
  if (scope.project.get_flag("validate_macro_args")) {
    check_macro_arguments(scope, entry, macro);
  }
}

}  // namespace

std::vector<Node> read_exposures(const ParseScope& scope) {
  return build_section_nodes(scope, "exposures",
                             [&](const PropertiesEntry& entry, std::vector<Node>& nodes) {
                               nodes.push_back(read_exposure(scope, entry));
                             });
}

Dict read_groups(const ParseScope& scope) {
  Dict groups;
  for (const PropertiesEntry* entry : scope.properties.get_section_entries("groups")) {
    scope.diagnostics.capture_errors(entry->location, [&] {
      const std::string id = fmt::format("group.{}.{}", entry->get_package(), entry->name);
      if (groups.contains(id)) {
        throw Error(fmt::format("two groups are named '{}'", entry->name));
      }
      groups.set_value(
          id, Dict{{"name", entry->name},
                   {"resource_type", "group"},
                   {"package_name", entry->get_package()},
                   {"path", entry->get_file().path},
                   {"original_file_path", entry->get_file().original_file_path},
                   {"unique_id", id},
                   {"owner", read_owner(*entry)},
                   {"description", get_value_or((*entry)["description"], Value::make_none())},
                   {"config", Dict{{"meta", collect_meta(entry->data)}}}});
    });
  }
  return groups;
}

void patch_macros(const ParseScope& scope, MacroTable& macros) {
  StringMap<MacroEntry*> by_id;
  std::vector<const MacroEntry*> root_macros;
  for (MacroEntry& macro : macros.get_entries()) {
    by_id.emplace(macro.unique_id, &macro);
    if (macro.package == scope.project.get_root_package().name) {
      root_macros.push_back(&macro);
    }
  }
  run_in_parallel(root_macros.size(), [&](std::size_t i) {
    scope.diagnostics.capture_errors({root_macros[i]->source->path, root_macros[i]->block.line},
                                     [&] { root_macros[i]->macro.get_parameters(); });
  });
  for (const PropertiesEntry* entry : scope.properties.get_section_entries("macros")) {
    const auto macro = by_id.find(fmt::format("macro.{}.{}", entry->get_package(), entry->name));
    if (macro == by_id.end()) {
      scope.diagnostics.add_warning(
          "MacroNotFoundForPatch", entry->location,
          fmt::format("Found patch for macro \"{}\" which was not found", entry->name));
    } else {
      scope.diagnostics.capture_errors(entry->location,
                                       [&] { patch_macro(scope, *entry, *macro->second); });
    }
  }
}

}  // namespace drumlin

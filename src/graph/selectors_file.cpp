#include "graph/selectors_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "project/settings.h"

namespace drumlin {
namespace {

constexpr const char* file_name = "selectors.yml";

NamedSelector parse_selector(const Value& entry) {
  if (!entry["name"].is_string() || !entry["definition"].has_value()) {
    throw Error("a selector needs a 'name' and a 'definition'");
  }
  const Value& is_default = entry["default"];
  if (is_default.has_value() && !is_default.is_bool()) {
    throw Error(fmt::format("'default' must be true or false, not {}", is_default.to_repr()))
        .with_hint("end an expression with '| as_bool'");
  }
  return {.name = entry["name"].as_string(),
          .is_default = is_default.is_truthy(),
          .spec = parse_selector_definition(entry["definition"]),
          .entry = entry};
}

void add_selector(std::vector<NamedSelector>& selectors, NamedSelector selector) {
  const auto existing_default = std::ranges::find_if(selectors, &NamedSelector::is_default);
  if (selector.is_default && existing_default != selectors.end()) {
    throw Error(fmt::format("'{}' and '{}' both have 'default: true'", existing_default->name,
                            selector.name))
        .with_hint("only one selector can be the default");
  }
  // As in dbt, a later selector replaces an earlier one with the same name.
  std::erase_if(selectors, [&](const NamedSelector& other) { return other.name == selector.name; });
  selectors.push_back(std::move(selector));
}

Value expand_shorthand(const Criterion& criterion) {
  std::string method = criterion.method;
  for (const std::string& argument : criterion.arguments) {
    method += "." + argument;
  }
  Dict expanded{{"method", method}, {"value", criterion.value}};
  for (const auto& [key, is_set] : {std::pair{"childrens_parents", criterion.childrens_parents},
                                    {"parents", criterion.parents},
                                    {"children", criterion.children}}) {
    if (is_set) {
      expanded.set_value(key, true);
    }
  }
  for (const auto& [key, depth] : {std::pair{"parents_depth", criterion.parents_depth},
                                   {"children_depth", criterion.children_depth}}) {
    if (depth) {
      expanded.set_value(key, std::to_string(*depth));
    }
  }
  return expanded;
}

Value expand_shorthand(const Value& definition) {
  if (definition.is_string()) {
    return expand_shorthand(parse_criterion(definition.as_string()));
  }
  if (!definition.is_dict() || definition.as_dict().size() != 1) {
    return definition;
  }
  const auto& [key, value] = *definition.as_dict().begin();
  if (!value.is_list()) {
    return Dict{{"method", key}, {"value", value}};
  }
  List parts;
  for (const Value& part : value.as_list()) {
    parts.push_back(expand_shorthand(part));
  }
  return Dict{{key, std::move(parts)}};
}

}  // namespace

std::vector<NamedSelector> read_selectors(const Project& project) {
  const std::filesystem::path path = project.invocation.project_dir / file_name;
  if (!std::filesystem::exists(path)) {
    return {};
  }
  const YamlDocument document = read_mapping_file(path, file_name);
  if (!document.get_root().is_truthy()) {
    return {};
  }
  if (!document.get_root()["selectors"].is_list()) {
    throw Error(Location{file_name}, "the file needs a list under the key 'selectors'");
  }
  SettingsGlobals globals(project, project.get_root_package().name);
  std::vector<NamedSelector> selectors;
  for (const Value& entry : document.get_root()["selectors"].as_list()) {
    try {
      add_selector(selectors, parse_selector(render_settings(entry, document, globals)));
    } catch (Error& error) {
      if (error.location.file.empty()) {
        error.location = document.locate_value(entry);
      }
      throw;
    }
  }
  return selectors;
}

Dict build_selectors_document(const std::vector<NamedSelector>& selectors) {
  Dict document;
  for (const NamedSelector& selector : selectors) {
    Dict entry = selector.entry.as_dict();
    entry.set_value("definition", expand_shorthand(selector.entry["definition"]));
    document.set_value(selector.name, std::move(entry));
  }
  return document;
}

}  // namespace drumlin

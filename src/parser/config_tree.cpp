#include "parser/config_tree.h"

#include <fmt/format.h>

#include <array>
#include <unordered_set>

#include "parser/config_rules.h"
#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::pair<ResourceType, std::string_view>, 12> sections = {{
    {ResourceType::Model, "models"},
    {ResourceType::Seed, "seeds"},
    {ResourceType::Snapshot, "snapshots"},
    {ResourceType::Test, "data_tests"},
    {ResourceType::UnitTest, "unit_tests"},
    {ResourceType::Analysis, "analyses"},
    {ResourceType::Function, "functions"},
    {ResourceType::Source, "sources"},
    {ResourceType::Exposure, "exposures"},
    {ResourceType::Metric, "metrics"},
    {ResourceType::SemanticModel, "semantic-models"},
    {ResourceType::SavedQuery, "saved-queries"},
}};

/// Hooks, and by default analyses, take the settings of models.
std::string_view get_config_section(const Project& project, ResourceType type) {
  if (type != ResourceType::Analysis || project.get_flag("require_corrected_analysis_fqns")) {
    for (const auto& [owner, name] : sections) {
      if (owner == type) {
        return name;
      }
    }
  }
  return "models";
}

/// Returns the settings of `level`. A mapping under a key without `+` is a subdirectory, not a
/// setting.
Dict extract_settings(const Value& level) {
  Dict settings;
  for (const auto& [key, value] : get_dict_entries(level)) {
    const std::string name = key.to_str();
    if (name.starts_with('+')) {
      settings.set_value(trim_whitespace(std::string_view(name).substr(1)), value);
    } else if (!value.is_dict()) {
      settings.set_value(name, value);
    }
  }
  return settings;
}

}  // namespace

ConfigTree::ConfigTree(const Project& project) : project_(project) {
  DiagnosticCollector diagnostics;
  for (const Package& package : project.packages) {
    for (const auto& [type, name] : sections) {
      const Value& unrendered = package.unrendered.get_value(name);
      section_roots_[{package.name, name}] = add_directory(
          {package, type},
          {.path = std::string(name), .location = package.document->locate_value(unrendered)},
          package.settings.get_value(name), unrendered, diagnostics);
    }
  }
  diagnostics.report_diagnostics();
}

const ConfigTree::Directory* ConfigTree::add_directory(const Section& section, Directory directory,
                                                       const Value& rendered,
                                                       const Value& unrendered,
                                                       DiagnosticCollector& diagnostics) {
  Directory& added = directories_.emplace_back(std::move(directory));
  added.local_settings = extract_settings(rendered);
  added.unrendered.update_entries(extract_settings(unrendered));
  // dbt validates a value only if it reaches a node's final config, so only the merge can fail
  // here.
  diagnostics.capture_errors(
      added.location, [&] { merge_config(added.merged, added.local_settings, section.type); });
  for (const auto& [key, value] : get_dict_entries(rendered)) {
    const std::string name = key.to_str();
    if (value.is_dict() && !name.starts_with('+')) {
      Directory child{.parent = &added,
                      .path = fmt::format("{}.{}", added.path, name),
                      .location = section.package.document->locate_value(key),
                      .merged = added.merged,
                      .unrendered = added.unrendered};
      added.children[name] =
          add_directory(section, std::move(child), value, unrendered[name], diagnostics);
    }
  }
  return &added;
}

const ConfigTree::Directory& ConfigTree::find_directory(const Node& node,
                                                        std::string_view package) const {
  const Directory* directory =
      section_roots_.at({package, get_config_section(project_, node.type)});
  for (const std::string& part : node.fqn) {
    const auto child = directory->children.find(part);
    if (child == directory->children.end()) {
      break;
    }
    directory = child->second;
  }
  return *directory;
}

void ConfigTree::apply_directory_settings(const Directory& directory, Dict& settings,
                                          ResourceType type) {
  if (directory.parent != nullptr) {
    apply_directory_settings(*directory.parent, settings, type);
  }
  merge_config(settings, directory.local_settings, type);
}

void ConfigTree::configure_node(Node& node, const NodeConfigLayers& node_config) const {
  const Directory& directory = find_directory(node, node.package);
  Dict settings = directory.merged;
  for (const Dict& layer : node_config.layers) {
    merge_config(settings, layer, node.type);
  }
  node.unrendered_config = directory.unrendered;
  node.unrendered_config.update_entries(node_config.unrendered);
  if (node.package != project_.get_root_package().name) {
    const Directory& from_root = find_directory(node, project_.get_root_package().name);
    apply_directory_settings(from_root, settings, node.type);
    node.unrendered_config.update_entries(from_root.unrendered);
  }
  node.config = finalize_config(settings, node.type, [&](const Value& value) {
    for (const YamlDocument* document :
         {node_config.document, project_.get_root_package().document.get(),
          project_.find_package(node.package)->document.get()}) {
      if (document != nullptr && document->locate_value(value).line > 0) {
        return document->locate_value(value);
      }
    }
    return Location();
  });
}

void ConfigTree::warn_about_unused_paths(const Manifest& manifest,
                                         DiagnosticCollector& diagnostics) const {
  const std::string& root = project_.get_root_package().name;
  std::unordered_set<const Directory*> used;
  const auto mark_used = [&](const auto& nodes) {
    for (const Node& node : nodes) {
      const Directory* directory = &find_directory(node, root);
      while (directory != nullptr && used.insert(directory).second) {
        directory = directory->parent;
      }
    }
  };
  mark_used(manifest.get_nodes());
  mark_used(manifest.disabled);
  mark_used(manifest.detached_tests);
  for (const Directory& directory : directories_) {
    if (directory.parent == nullptr || directory.local_settings.empty() ||
        used.contains(&directory) || directory.location.file != "dbt_project.yml") {
      continue;
    }
    diagnostics.add_warning(
        "UnusedResourceConfigPath", directory.location,
        fmt::format("Configuration paths exist in your dbt_project.yml file which do not "
                    "apply to any resources: {}",
                    directory.path));
  }
}

}  // namespace drumlin

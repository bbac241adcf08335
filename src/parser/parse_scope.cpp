#include "parser/parse_scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "common/parallel.h"
#include "parser/references.h"
#include "project/config_defaults.h"
#include "project/settings.h"

namespace drumlin {

std::vector<std::string> make_fqn_prefix(const std::string& package, std::string_view path) {
  std::vector<std::string> fqn = split_string(path, "/");
  fqn.pop_back();
  fqn.insert(fqn.begin(), package);
  return fqn;
}

std::vector<std::string> make_test_fqn_prefix(const ProjectFile& file) {
  const std::string path =
      std::filesystem::path(file.original_file_path).lexically_normal().string();
  return make_fqn_prefix(file.package->name, std::string_view(path).substr(path.find('/') + 1));
}

Node create_node(const Project& project, ResourceType type, const ProjectFile& file,
                 std::string name) {
  Node node{
      .type = type,
      .unique_id = fmt::format("{}.{}.{}", get_resource_type_name(type), file.package->name, name),
      .name = name,
      .package = file.package->name,
      .fqn = make_fqn_prefix(file.package->name, file.path),
      .path = file.path,
      .original_file_path = file.original_file_path,
      .location = {file.get_display_path()},
      .config = Config({}, &get_default_config(type)),
      .relation = {.database = project.target.database,
                   .schema = project.target.schema,
                   .identifier = name,
                   .quoted = project.quoting}};
  node.fqn.push_back(std::move(name));
  return node;
}

Node create_node(const Project& project, ResourceType type, const PropertiesEntry& entry) {
  Node node = create_node(project, type, entry.get_file(), entry.name);
  node.location = entry.location;
  return node;
}

NodeConfigLayers get_entry_config(const PropertiesEntry& entry) {
  const Dict& config = entry.get_mapping(entry.data, "config");
  return {.layers = {config}, .unrendered = config, .document = &*entry.owner->document};
}

void configure_and_name_node(const ParseScope& scope, Node& node,
                             const NodeConfigLayers& node_config) {
  scope.configs.configure_node(node, node_config);
  for (const Value& tag : get_list_items(node.config.get_value("tags"))) {
    append_unique(node.tags, tag.as_string());
  }
  scope.relation_namer.assign_relation_name(node);
}

std::vector<Node> build_nodes_in_parallel(
    DiagnosticCollector& diagnostics, std::size_t count,
    const std::function<Location(std::size_t)>& locate,
    const std::function<void(std::size_t, std::vector<Node>&)>& build_nodes) {
  std::vector<std::vector<Node>> parts(count);
  run_in_parallel(count, [&](std::size_t i) {
    diagnostics.capture_errors(locate(i), [&] { build_nodes(i, parts[i]); });
  });
  std::size_t node_count = 0;
  for (const std::vector<Node>& part : parts) {
    node_count += part.size();
  }
  std::vector<Node> nodes;
  nodes.reserve(node_count);
  for (std::vector<Node>& part : parts) {
    std::ranges::move(part, std::back_inserter(nodes));
    part = std::vector<Node>();
  }
  return nodes;
}

std::vector<Node> build_section_nodes(
    const ParseScope& scope, std::string_view section,
    const std::function<void(const PropertiesEntry&, std::vector<Node>&)>& build_nodes) {
  const std::vector<const PropertiesEntry*> entries = scope.properties.get_section_entries(section);
  return build_nodes_in_parallel(
      scope.diagnostics, entries.size(), [&](std::size_t i) { return entries[i]->location; },
      [&](std::size_t i, std::vector<Node>& nodes) { build_nodes(*entries[i], nodes); });
}

}  // namespace drumlin

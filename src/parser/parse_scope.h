#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/config_tree.h"
#include "parser/diagnostic_collector.h"
#include "parser/doc_blocks.h"
#include "parser/properties.h"
#include "parser/relation_namer.h"

namespace drumlin {

/// The state shared by all stages of manifest construction. Only `diagnostics` is mutable.
struct ParseScope {
  const Project& project;
  const ConfigTree& configs;
  const RelationNamer& relation_namer;
  const DocBlockIndex& docs;
  const Properties& properties;
  DiagnosticCollector& diagnostics;
};

/// Creates a node for `file` with its unique ID, location, default config and default relation. Its
/// `fqn` is the package name, the directories of `file.path`, and `name`.
Node create_node(const Project& project, ResourceType type, const ProjectFile& file,
                 std::string name);
/// Creates a node for `entry` of a properties file.
Node create_node(const Project& project, ResourceType type, const PropertiesEntry& entry);

/// Returns `package` followed by the directories of `path`.
std::vector<std::string> make_fqn_prefix(const std::string& package, std::string_view path);
/// Returns the package name and the directories of `file`'s path in the package, except the first.
std::vector<std::string> make_test_fqn_prefix(const ProjectFile& file);

/// Returns the `config` of `entry` as a single layer.
NodeConfigLayers get_entry_config(const PropertiesEntry& entry);

/// Configures `node`, adds its config's tags to `node.tags`, and assigns its relation name.
void configure_and_name_node(const ParseScope& scope, Node& node,
                             const NodeConfigLayers& node_config);

/// Calls `build_nodes` in parallel for each index below `count`, and concatenates the nodes in
/// index order. An Error is added to `diagnostics`, by default at the location that `locate`
/// returns.
std::vector<Node> build_nodes_in_parallel(
    DiagnosticCollector& diagnostics, std::size_t count,
    const std::function<Location(std::size_t)>& locate,
    const std::function<void(std::size_t, std::vector<Node>&)>& build_nodes);
/// Calls `build_nodes_in_parallel` over the entries of `section` in all properties files.
std::vector<Node> build_section_nodes(
    const ParseScope& scope, std::string_view section,
    const std::function<void(const PropertiesEntry&, std::vector<Node>&)>& build_nodes);

}  // namespace drumlin

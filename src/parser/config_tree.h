#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parser/diagnostic_collector.h"
#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

/// A node's config from outside dbt_project.yml, in ascending order of precedence.
struct NodeConfigLayers {
  std::vector<Dict> layers;
  Dict unrendered;
  const YamlDocument* document = nullptr;  ///< The properties file, for error locations.
};

/// The directory-level settings of every dbt_project.yml, merged once per directory.
class ConfigTree {
 public:
  /// Throws one Error that aggregates all errors in the settings.
  explicit ConfigTree(const Project& project);

  /// Sets the config and unrendered config of `node` by merging, in order: its package's settings,
  /// `node_config` and, for a node of an installed package, the root project's settings.
  void configure_node(Node& node, const NodeConfigLayers& node_config) const;

  /// Warns about each configured path that matches no node.
  void warn_about_unused_paths(const Manifest& manifest, DiagnosticCollector& diagnostics) const;

 private:
  struct Directory {
    const Directory* parent = nullptr;
    std::string path;
    Location location;
    Dict local_settings;
    Dict merged;
    Dict unrendered;
    StringMap<const Directory*> children;
  };
  struct Section {
    const Package& package;
    ResourceType type;
  };

  const Directory* add_directory(const Section& section, Directory directory, const Value& rendered,
                                 const Value& unrendered, DiagnosticCollector& diagnostics);
  const Directory& find_directory(const Node& node, std::string_view package) const;
  static void apply_directory_settings(const Directory& directory, Dict& settings,
                                       ResourceType type);

  const Project& project_;
  std::deque<Directory> directories_;
  std::map<std::pair<std::string_view, std::string_view>, const Directory*> section_roots_;
};

}  // namespace drumlin

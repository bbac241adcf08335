#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "project/adapter_descriptor.h"
#include "project/invocation.h"
#include "project/macro_table.h"
#include "sql/relation.h"

namespace drumlin {

class YamlDocument;

/// The selected output of profiles.yml.
struct Target {
  std::string profile;
  std::string name;
  std::string type;
  std::string database;
  std::string schema;
  int threads = 1;
  std::filesystem::path profiles_file;
  Dict settings;  ///< Every field, rendered. Contains secrets, so only a connection may read it.
  Dict visible;   ///< The fields that templates can access as `target`.
  const AdapterDescriptor* adapter = nullptr;  ///< The adapter for `type`.
  const AdapterRegistry* registry = nullptr;   ///< The registry that contains `adapter`.
};

/// The root project or an installed package.
struct Package {
  std::string name;
  std::filesystem::path root;
  Dict settings;    ///< Its dbt_project.yml, rendered except for hooks, vars and the query comment.
  Dict unrendered;  ///< Its dbt_project.yml before rendering.
  Dict vars;        ///< From vars.yml or dbt_project.yml.
  /// The package's path relative to the root project, such as `dbt_packages/audit/`.
  std::string prefix;
  std::shared_ptr<const YamlDocument> document;

  /// Returns the directories of `setting`, such as `model-paths` or `clean-targets`, or its
  /// default. `property-paths` returns all resource directories.
  std::vector<std::string> get_paths(std::string_view setting) const;
};

/// The project's settings, profile, packages and macros, before any model is read.
struct Project {
  Invocation invocation;
  Target target;
  std::vector<Package> packages;  ///< The root project first.
  MacroTable macros;
  Quoting quoting;
  std::filesystem::path target_dir;
  std::filesystem::path packages_dir;

  const Package& get_root_package() const { return packages.front(); }
  const Package* find_package(std::string_view name) const;

  /// Returns the unrendered variable `name` in the scope of `package`, or undefined if it is not
  /// set.
  const Value& get_variable(std::string_view package, std::string_view name) const;

  /// Returns the entry `name` of `flags` in the root dbt_project.yml, or dbt's default for it.
  bool get_flag(std::string_view name) const;
};

/// Returns the built-in macro files for `adapter`.
using BuiltinMacroFiles = std::vector<SourcePtr> (*)(const AdapterDescriptor& adapter);

/// Reads only the root dbt_project.yml, for commands that need no profile or packages. The
/// settings of resources (`models`, `seeds`...) are left unrendered.
Package load_root_package(const Invocation& invocation);

Project load_project(Invocation invocation, const AdapterRegistry& registry,
                     BuiltinMacroFiles builtin_macros);

}  // namespace drumlin

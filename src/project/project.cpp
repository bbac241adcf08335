#include "project/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "project/package.h"
#include "project/profile.h"
#include "project/project_files.h"
#include "project/settings.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 10> flags_on_by_default = {
    "require_all_warnings_handled_by_warn_error",
    "require_batched_execution_for_custom_microbatch_strategy",
    "require_explicit_package_overrides_for_builtin_materializations",
    "require_generic_test_arguments_property",
    "require_resource_names_without_spaces",
    "require_yaml_configuration_for_mf_time_spines",
    "skip_nodes_if_on_run_start_fails",
    "source_freshness_run_project_hooks",
    "state_modified_compare_more_unrendered_values",
    "validate_macro_args",
};

Quoting resolve_project_quoting(const Project& project) {
  try {
    return apply_quoting_setting(project.target.adapter->quoting,
                                 project.get_root_package().settings.get_value("quoting"));
  } catch (Error& error) {
    error.location = locate_setting(project.get_root_package(), "quoting");
    throw;
  }
}

std::vector<fs::path> list_package_directories(const fs::path& packages_dir) {
  std::vector<fs::path> directories;
  std::error_code ignored_error;
  for (const fs::directory_entry& entry : fs::directory_iterator(packages_dir, ignored_error)) {
    const std::string name = entry.path().filename().string();
    if (entry.is_directory(ignored_error) && !name.starts_with("__") && !name.starts_with('.')) {
      directories.push_back(entry.path());
    }
  }
  std::ranges::sort(directories);
  return directories;
}

void check_packages_are_installed(const Project& project) {
  const std::size_t installed_count = project.packages.size() - 1;
  for (const char* name : {"packages.yml", "dependencies.yml", "package-lock.yml"}) {
    const fs::path file = project.get_root_package().root / name;
    if (!fs::exists(file)) {
      continue;
    }
    const std::size_t expected_count =
        get_list_items(read_mapping_file(file, name).get_root()["packages"]).size();
    if (expected_count > installed_count) {
      throw Error({name},
                  fmt::format("found {} specified in {}, but only {} installed in {}",
                              format_count(static_cast<long long>(expected_count), "package"), name,
                              installed_count, project.packages_dir.filename().string()))
          .with_hint("run `drumlin deps` to install them")
          .with_kind(ErrorKind::Compilation);
    }
  }
}

void add_installed_packages(Project& project, const Dict& root_vars) {
  for (const fs::path& directory : list_package_directories(project.packages_dir)) {
    Package package = read_package(project.invocation, directory);
    render_package(package, project.invocation, project.target, root_vars);
    if (project.find_package(package.name) != nullptr || package.name == builtin_package) {
      throw Error(locate_setting(package, "name"),
                  fmt::format("more than one package is named '{}'", package.name))
          .with_hint(fmt::format("remove {}, or rename the project", package.prefix));
    }
    project.packages.push_back(std::move(package));
  }
  check_packages_are_installed(project);
}

StringMap<std::vector<std::string>> parse_dispatch_search_orders(const Package& root) {
  StringMap<std::vector<std::string>> orders;
  for (const Value& entry : get_list_items(root.settings.get_value("dispatch"))) {
    if (!entry["macro_namespace"].is_string() || !entry["search_order"].is_list()) {
      throw Error(locate_setting(root, "dispatch"),
                  "each entry of `dispatch` needs a `macro_namespace` and a `search_order` list");
    }
    if (entry["search_order"].is_truthy()) {
      orders.emplace(entry["macro_namespace"].as_string(), entry["search_order"].as_strings());
    }
  }
  return orders;
}

std::vector<ProjectFile> find_macro_files(const Project& project) {
  std::vector<ProjectFile> files;
  for (const Package& package : project.packages) {
    std::vector<std::string> directories = package.get_paths("macro-paths");
    for (const std::string& tests : package.get_paths("test-paths")) {
      directories.push_back((fs::path(tests) / "generic").string());
    }
    FileFinder finder(package, project.get_flag("allow_jinja_file_extensions"));
    files.append_range(finder.find_files(directories, {".sql"}));
  }
  return files;
}

void load_macros(Project& project, BuiltinMacroFiles builtin_macros) {
  MacroTable& macros = project.macros;
  macros = MacroTable(project.get_root_package().name,
                      parse_dispatch_search_orders(project.get_root_package()),
                      {project.target.type, "default"}, project.target.adapter->materializations);
  macros.packages_replace_materializations =
      !project.get_flag("require_explicit_package_overrides_for_builtin_materializations");
  std::vector<Error> errors;
  for (const ProjectFile& file : find_macro_files(project)) {
    try {
      macros.add_file(file.package->name, file.read_source(), file.package->prefix);
    } catch (Error& error) {
      errors.push_back(std::move(error));
    }
  }
  throw_collected_errors(std::move(errors));
  for (const SourcePtr& source : builtin_macros(*project.target.adapter)) {
    macros.add_file(builtin_package, source);
  }
}

}  // namespace

const Package* Project::find_package(std::string_view name) const {
  const auto found = std::ranges::find(packages, name, &Package::name);
  return found == packages.end() ? nullptr : &*found;
}

const Value& Project::get_variable(std::string_view package, std::string_view name) const {
  const Value* value = &invocation.vars.get_value(name);
  for (const Package* owner : {&get_root_package(), find_package(package)}) {
    if (owner != nullptr && value->is_undefined()) {
      const Value& scoped = owner->vars.get_value(package)[name];
      value = scoped.is_undefined() ? &owner->vars.get_value(name) : &scoped;
    }
  }
  return *value;
}

bool Project::get_flag(std::string_view name) const {
  const Value& configured = get_root_package().settings.get_value("flags")[name];
  return configured.has_value() ? configured.is_truthy()
                                : std::ranges::contains(flags_on_by_default, name);
}

Package load_root_package(const Invocation& invocation) {
  return read_package(invocation, invocation.project_dir);
}

Project load_project(Invocation invocation, const AdapterRegistry& registry,
                     BuiltinMacroFiles builtin_macros) {
  Project project{.invocation = std::move(invocation)};
  const fs::path& directory = project.invocation.project_dir;
  Package root = load_root_package(project.invocation);
  project.target = load_target(project.invocation, root, registry);
  const Dict root_vars = read_vars_file(directory, "");
  render_package(root, project.invocation, project.target, root_vars);
  project.target_dir =
      directory / project.invocation.target_path.value_or(
                      get_value_or(root.settings.get_value("target-path"), "target").to_str());
  project.packages_dir =
      directory /
      get_value_or(root.settings.get_value("packages-install-path"), "dbt_packages").to_str();
  project.packages.push_back(std::move(root));
  project.quoting = resolve_project_quoting(project);
  add_installed_packages(project, root_vars);
  load_macros(project, builtin_macros);
  return project;
}

}  // namespace drumlin

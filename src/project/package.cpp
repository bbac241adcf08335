#include "project/package.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "project/settings.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// The resource directory settings with their defaults, in search order.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> resource_directories = {{
    {"model-paths", "models"},
    {"seed-paths", "seeds"},
    {"snapshot-paths", "snapshots"},
    {"analysis-paths", "analyses"},
    {"macro-paths", "macros"},
    {"test-paths", "tests"},
    {"function-paths", "functions"},
}};

constexpr std::array<std::string_view, 12> resource_sections = {
    "models",   "seeds",   "snapshots", "sources",   "data_tests",      "unit_tests",
    "analyses", "metrics", "exposures", "functions", "semantic-models", "saved-queries"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> renamed_settings = {
    {{"source-paths", "model-paths"}, {"data-paths", "seed-paths"}, {"tests", "data_tests"}}};

std::vector<std::string> list_known_settings() {
  std::vector<std::string> names = split_string(
      "name version config-version profile project-root docs-paths asset-paths osi-paths "
      "target-path log-path clean-targets packages-install-path quoting on-run-start on-run-end "
      "require-dbt-version dispatch vars packages query-comment restrict-access dbt-cloud flags "
      "info_schema check-paths checks",  // dbt Core ignores these three keys of dbt v2.
      " ");
  names.insert(names.end(), resource_sections.begin(), resource_sections.end());
  for (const auto& [setting, directory] : resource_directories) {
    names.emplace_back(setting);
  }
  return names;
}

/// Hooks, variables and the query comment are rendered where they are used.
bool is_rendered_later(KeyPath path) {
  const std::string_view first = path.front();
  std::string_view last = path.back();
  last.remove_prefix(std::min(last.find_first_not_of("+ "), last.size()));
  return first == "vars" || first == "on-run-start" || first == "on-run-end" ||
         first == "query-comment" || last == "pre-hook" || last == "post-hook" ||
         last == "pre_hook" || last == "post_hook";
}

void rename_old_settings(Package& package) {
  for (const auto& [old_name, name] : renamed_settings) {
    if (package.unrendered.contains(old_name) && package.unrendered.contains(name)) {
      throw Error(locate_setting(package, old_name),
                  fmt::format("`{}` and `{}` cannot both be set", old_name, name))
          .with_hint(fmt::format("keep only `{}`", name));
    }
    if (package.unrendered.contains(old_name)) {
      package.unrendered.set_value(name, package.unrendered.erase(old_name));
    }
  }
}

/// Rejects a misspelled setting, which would silently leave the default in effect. Other unknown
/// keys are allowed, because they may be meant for another tool or contain YAML anchors.
void check_setting_names(const Package& package) {
  static const std::vector<std::string> known = list_known_settings();
  for (const auto& [key, value] : package.unrendered) {
    const std::string name = key.to_str();
    if (std::ranges::contains(known, name)) {
      continue;
    }
    if (const std::string suggestion = format_suggestion(name, known); !suggestion.empty()) {
      throw Error(locate_setting(package, name), fmt::format("`{}` is not a project setting", name))
          .with_hint(suggestion);
    }
  }
}

void check_setting_types(const Package& package) {
  for (const auto& [key, value] : package.settings) {
    const std::string name = key.to_str();
    const bool expects_list =
        name.ends_with("-paths") || name == "clean-targets" || name == "dispatch";
    const bool expects_dict = name == "vars" || name == "flags" || name == "quoting" ||
                              std::ranges::contains(resource_sections, name);
    if (value.has_value() &&
        ((expects_list && !value.is_list()) || (expects_dict && !value.is_dict()))) {
      throw Error(locate_setting(package, name),
                  fmt::format("`{}` must be {}, not {}", name,
                              expects_list ? "a list" : "a mapping", value.to_repr()));
    }
  }
}

std::string validate_project_name(const Package& package) {
  const Value& setting = package.settings.get_value("name");
  if (!setting.is_truthy()) {
    throw Error(locate_setting(package, "name"), "the project has no `name`");
  }
  std::string name = setting.to_str();
  const auto is_name_character = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  if (!std::ranges::all_of(name, is_name_character) ||
      (name.front() >= '0' && name.front() <= '9')) {
    throw Error(locate_setting(package, "name"),
                fmt::format("'{}' is not a valid project name", name))
        .with_hint("use letters, digits and underscores, and do not start with a digit");
  }
  return name;
}

/// Returns whether `dbt_version` satisfies `bound`, such as `>=1.3.0`, or nullopt if `bound` is
/// malformed.
std::optional<bool> check_dbt_version_bound(std::string_view bound) {
  using Numbers = std::array<unsigned, 3>;
  const auto parse_numbers = [](std::string_view text, Numbers& numbers) {
    const std::vector<std::string> parts = split_string(text, ".");
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i >= parts.size() ||
          std::from_chars(parts[i].data(), parts[i].data() + parts[i].size(), numbers[i]).ec !=
              std::errc()) {
        return false;
      }
    }
    return true;
  };
  const std::string_view comparison = bound.substr(0, bound.find_first_not_of("<>="));
  Numbers current_version{};
  Numbers bound_version{};
  if (!parse_numbers(dbt_version, current_version) ||
      !parse_numbers(bound.substr(comparison.size()), bound_version)) {
    return std::nullopt;
  }
  if (current_version == bound_version) {
    const bool is_prerelease = bound.find_first_of("-abr") != std::string_view::npos;
    return is_prerelease ? comparison.contains('>')
                         : comparison.empty() || comparison.contains('=');
  }
  return comparison.contains(current_version > bound_version ? '>' : '<');
}

void check_required_version(const Package& package) {
  const std::string required_range =
      join_strings(package.settings.get_value("require-dbt-version").as_strings(), ",");
  if (required_range.empty()) {
    return;
  }
  const Location location = locate_setting(package, "require-dbt-version");
  for (const std::string& bound : split_string(required_range, ",")) {
    const std::optional<bool> is_satisfied = check_dbt_version_bound(trim_whitespace(bound));
    if (!is_satisfied) {
      throw Error(location, fmt::format("'{}' is not a valid semantic version", bound))
          .with_hint("write a bound with three numbers, such as \">=1.8.0\"");
    }
    if (!*is_satisfied) {
      throw Error(location,
                  fmt::format("This version of dbt is not supported with the '{}' package: "
                              "it requires {}, and drumlin acts as {}",
                              package.name, required_range, dbt_version))
          .with_hint("change `require-dbt-version`, or pass --no-version-check");
    }
  }
}

Dict render_package_settings(const Package& package, Globals& globals, const KeyFilter& skip) {
  return render_settings(package.unrendered, *package.document, globals, skip).as_dict();
}

}  // namespace

std::vector<std::string> Package::get_paths(std::string_view setting) const {
  if (const Value& configured = settings.get_value(setting); configured.has_value()) {
    return configured.as_strings();
  }
  if (setting == "clean-targets") {
    return {get_value_or(settings.get_value("target-path"), "target").to_str()};
  }
  std::vector<std::string> directories;
  for (const auto& [key, directory] : resource_directories) {
    if (setting == key) {
      return {std::string(directory)};
    }
    if (setting == "docs-paths" || setting == "property-paths") {
      for (std::string& path : get_paths(key)) {
        directories.push_back(std::move(path));
      }
    }
  }
  return directories;
}

Location locate_setting(const Package& package, std::string_view key) {
  for (const auto& [name, value] : get_dict_entries(package.document->get_root())) {
    if (name == key) {
      return package.document->locate_value(name);
    }
  }
  return {package.prefix + "dbt_project.yml"};
}

Dict read_vars_file(const fs::path& directory, const std::string& prefix) {
  if (!fs::exists(directory / "vars.yml")) {
    return {};
  }
  return get_dict_entries(
      read_mapping_file(directory / "vars.yml", prefix + "vars.yml").get_root()["vars"]);
}

Package read_package(const Invocation& invocation, const fs::path& directory) {
  Package package{.root = directory};
  if (directory != invocation.project_dir) {
    package.prefix = directory.lexically_proximate(invocation.project_dir).string() + '/';
  }
  const fs::path file = directory / "dbt_project.yml";
  if (!fs::exists(file)) {
    throw Error(fmt::format("No dbt_project.yml found at expected path {}", file.string()))
        .with_hint(package.prefix.empty() ? "run in a project directory, or pass --project-dir"
                                          : "remove that directory and run `drumlin deps`");
  }
  package.document = std::make_shared<const YamlDocument>(
      read_mapping_file(file, package.prefix + "dbt_project.yml"));
  package.unrendered = get_dict_entries(package.document->get_root());
  rename_old_settings(package);
  check_setting_names(package);

  SettingsGlobals globals(invocation);
  globals.is_lenient = true;
  globals.fallback_vars = read_vars_file(directory, package.prefix);
  package.settings = render_package_settings(package, globals, [](KeyPath path) {
    return is_rendered_later(path) || std::ranges::contains(resource_sections, path.front());
  });
  check_setting_types(package);
  package.name = validate_project_name(package);
  package.vars = get_dict_entries(package.settings.get_value("vars"));
  if (!globals.fallback_vars.empty()) {
    if (!package.vars.empty()) {
      throw Error(locate_setting(package, "vars"),
                  "variables cannot be defined in both vars.yml and dbt_project.yml");
    }
    package.vars = globals.fallback_vars;
  }
  return package;
}

void render_package(Package& package, const Invocation& invocation, const Target& target,
                    const Dict& root_vars) {
  SettingsGlobals globals(invocation);
  globals.fallback_vars = root_vars;
  globals.define_global("target", Value(target.visible).make_deep_copy());
  package.settings = render_package_settings(package, globals, is_rendered_later);
  if (invocation.version_check) {
    check_required_version(package);
  }
}

}  // namespace drumlin

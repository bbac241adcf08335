#include "project/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "project/profile_secrets.h"
#include "project/settings.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Returns the profile or output `name` of `choices`. Throws `error_message` with a suggestion if
/// it is missing.
const Value& require_named_entry(const Value& choices, const std::string& name,
                                 const Location& location, const std::string& error_message) {
  if (!choices[name].is_dict()) {
    std::vector<std::string> names;
    for (const auto& [key, value] : get_dict_entries(choices)) {
      names.push_back(key.to_str());
    }
    std::erase(names, name);
    throw Error(location, error_message).with_hint(format_suggestion_or_choices(name, names));
  }
  return choices[name];
}

Dict render_output(const Value& output, const YamlDocument& document, Globals& globals) {
  Dict fields;
  for (const auto& [key, value] : output.as_dict()) {
    try {
      fields.set_value(key, render_settings(value, document, globals));
    } catch (const Error&) {
      // A literal password may contain `{{` or `{%`.
      if ((key != "password" && key != "pass") || value.to_str().contains("var(")) {
        throw;
      }
      fields.set_value(key, value);
    }
  }
  return fields;
}

const AdapterDescriptor& require_adapter(const AdapterRegistry& registry, const Value& type,
                                         const Location& location) {
  if (const AdapterDescriptor* adapter = registry.find_adapter(type.to_str())) {
    return *adapter;
  }
  throw Error(location, type.has_value() ? fmt::format("warehouses of type '{}' are not supported",
                                                       type.to_str())
                                         : "the target has no `type`")
      .with_hint(format_suggestion_or_choices(type.to_str(), registry.list_types()));
}

/// Returns the adapter that emulates `dialect` on `host`, or `host` if `dialect` is unset or its
/// own.
const AdapterDescriptor* select_dialect_adapter(const AdapterRegistry& registry,
                                                const AdapterDescriptor& host, const Value& dialect,
                                                const Location& location) {
  if (!dialect.has_value() || dialect.to_str() == host.type) {
    return &host;
  }
  std::vector<std::string> dialects = {host.type};
  for (const AdapterDescriptor* adapter : registry.list_emulating_adapters(host.type)) {
    if (adapter->type == dialect.to_str()) {
      return adapter;
    }
    dialects.push_back(adapter->type);
  }
  throw Error(location, fmt::format("a {} target does not support `dialect: {}`", host.type,
                                    dialect.to_str()))
      .with_hint(format_suggestion_or_choices(dialect.to_str(), dialects));
}

void normalize_target_fields(Dict& fields, const AdapterDescriptor& adapter,
                             const Location& location) {
  for (const auto& [alias, name] : adapter.profile.aliases) {
    if (const Value& value = fields.get_value(alias.as_string()); value.has_value()) {
      fields.set_value(name, value);
    }
  }
  for (const auto& [name, value] : adapter.profile.defaults) {
    if (!fields.get_value(name.as_string()).has_value()) {
      fields.set_value(name, value);
    }
  }
  if (!fields.get_value("database").has_value() && adapter.profile.default_database != nullptr) {
    fields.set_value("database", adapter.profile.default_database(fields));
  }
  for (const std::string& name : adapter.profile.required) {
    if (!fields.get_value(name).has_value()) {
      throw Error(location, fmt::format("a {} target needs `{}`", adapter.type, name));
    }
  }
}

int parse_thread_count(const Value& setting, const Location& location) {
  const std::string text = get_value_or(setting, 1).to_str();
  int count = 0;
  const auto [end, parse_error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (parse_error != std::errc() || *end != '\0' || count < 1) {
    throw Error(location, fmt::format("`threads` must be a positive integer, not '{}'", text));
  }
  return count;
}

Dict collect_visible_fields(const Target& target, const AdapterDescriptor& adapter) {
  Dict visible;
  for (const std::string& name : adapter.profile.visible) {
    visible.set_value(name, get_value_or(target.settings.get_value(name), Value::make_none()));
  }
  for (const auto& [alias, name] : adapter.profile.aliases) {
    if (visible.contains(name.as_string())) {
      visible.set_value(alias, visible.get_value(name.as_string()));
    }
  }
  visible.update_entries({{"type", target.type},
                          {"threads", target.threads},
                          {"name", target.name},
                          {"target_name", target.name},
                          {"profile_name", target.profile}});
  return visible;
}

std::string resolve_profile_name(const Invocation& invocation, const Package& root) {
  const Value& configured_name = root.settings.get_value("profile");
  if (!invocation.profile && !configured_name.is_truthy()) {
    throw Error({"dbt_project.yml"}, "the project names no profile")
        .with_hint("add `profile: NAME`, or pass --profile");
  }
  return invocation.profile.value_or(configured_name.to_str());
}

/// Returns the directory of `file`, relative to the current directory if it is inside it.
std::string get_display_directory(const fs::path& file) {
  const std::string relative_path = file.parent_path().lexically_proximate(fs::current_path());
  return relative_path.starts_with('.') ? file.parent_path().string() : relative_path;
}

Target read_target(const Invocation& invocation, const Package& root,
                   const AdapterRegistry& registry) {
  Target target{.profile = resolve_profile_name(invocation, root),
                .profiles_file = find_profiles_file(invocation)};
  const std::string path = target.profiles_file.string();
  if (!fs::exists(target.profiles_file)) {
    throw Error(
        fmt::format("Could not find profile named '{}': dbt looked for a profiles.yml file in {}",
                    target.profile, get_display_directory(target.profiles_file)))
        .with_hint("put profiles.yml there or in the current directory, or pass --profiles-dir");
  }
  const auto run_with_secret_redaction = [&](const auto& read) {
    try {
      return read();
    } catch (Error& error) {
      redact_profile_error(error, target.profiles_file);
      throw;
    }
  };
  const YamlDocument document =
      run_with_secret_redaction([&] { return read_mapping_file(target.profiles_file, path); });
  const Value& profile =
      require_named_entry(document.get_root(), target.profile, {path},
                          fmt::format("Could not find profile named '{}'", target.profile));
  SettingsGlobals globals(invocation, SecretAccess::Allowed);
  target.name =
      invocation.target
          ? *invocation.target
          : render_settings(get_value_or(profile["target"], "default"), document, globals).to_str();
  const Value& output =
      require_named_entry(profile["outputs"], target.name, document.locate_value(profile),
                          fmt::format("The profile '{}' does not have a target named '{}'.",
                                      target.profile, target.name));
  const Location location = document.locate_value(output);
  target.settings =
      run_with_secret_redaction([&] { return render_output(output, document, globals); });
  const AdapterDescriptor& adapter = *select_dialect_adapter(
      registry, require_adapter(registry, target.settings.get_value("type"), location),
      target.settings.get_value("dialect"), location);
  normalize_target_fields(target.settings, adapter, location);
  target.type = adapter.type;
  target.adapter = &adapter;
  target.registry = &registry;
  target.database = target.settings.get_value("database").to_str();
  target.schema = target.settings.get_value("schema").to_str();
  target.threads = invocation.threads
                       ? *invocation.threads
                       : parse_thread_count(target.settings.get_value("threads"), location);
  target.visible = collect_visible_fields(target, adapter);
  add_profile_secrets(target.settings, target.visible);
  return target;
}

}  // namespace

fs::path find_profiles_file(const Invocation& invocation) {
  if (invocation.profiles_dir) {
    return *invocation.profiles_dir / "profiles.yml";
  }
  const char* home = std::getenv("HOME");
  const fs::path user_directory = fs::path(home != nullptr ? home : "/") / ".dbt";
  for (const fs::path& directory : {fs::current_path(), user_directory, invocation.project_dir}) {
    if (fs::exists(directory / "profiles.yml")) {
      return directory / "profiles.yml";
    }
  }
  return user_directory / "profiles.yml";
}

Target load_target(const Invocation& invocation, const Package& root,
                   const AdapterRegistry& registry) {
  try {
    return read_target(invocation, root, registry);
  } catch (Error& error) {
    error.excerpt.clear();  // The line may contain a password.
    throw;
  }
}

}  // namespace drumlin

#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cli/time_flags.h"
#include "common/text.h"
#include "project/profile.h"
#include "project/settings.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr const char* project_file = "dbt_project.yml";
constexpr const char* user_settings_file = "~/.dbt/user_settings.yml";

struct Setting {
  Value value;
  std::string origin;
};

/// Returns the deprecated environment variable name that dbt still reads for `key`, or "".
std::string_view get_legacy_variable_name(std::string_view key) {
  constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"defer", "DEFER_TO_STATE"},
      {"favor_state", "FAVOR_STATE_MODE"},
      {"state", "ARTIFACT_STATE_PATH"}};
  for (const auto& [flag, name] : names) {
    if (flag == key) {
      return name;
    }
  }
  return {};
}

Setting read_dbt_variable(std::string_view suffix) {
  for (const char* prefix : {"DBT_ENGINE_", "DBT_"}) {
    std::string name = prefix + std::string(suffix);
    if (const char* text = std::getenv(name.c_str()); text != nullptr && *text != '\0') {
      return {.value = text, .origin = std::move(name)};
    }
  }
  return {};
}

Setting read_environment_setting(const Flag& flag) {
  Setting setting = read_dbt_variable(to_upper(flag.key));
  if (setting.value.has_value()) {
    return setting;
  }
  if (flag.key == "print") {
    setting = read_dbt_variable("NO_PRINT");
    if (setting.value.has_value()) {
      setting.value = !flag.parse_value(setting.value, setting.origin).is_truthy();
    }
  } else if (const std::string_view legacy_name = get_legacy_variable_name(flag.key);
             !legacy_name.empty()) {
    setting = read_dbt_variable(legacy_name);
  }
  return setting;
}

Value get_default_value(const Flag& flag) {
  if (!flag.default_value.empty()) {
    return flag.parse_value(flag.default_value, flag.key);
  }
  if (flag.kind == FlagKind::Switch || flag.kind == FlagKind::Toggle) {
    return false;
  }
  return flag.kind == FlagKind::StringList ? List{} : Value();
}

fs::path resolve_directory(const std::string& text) {
  const char* home = std::getenv("HOME");
  const fs::path path =
      fs::absolute(text.starts_with("~/") && home != nullptr ? home + text.substr(1) : text)
          .lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

fs::path find_project_directory() {
  fs::path start = fs::current_path();
  std::error_code ignored_error;
  for (fs::path directory = start; directory.has_relative_path();
       directory = directory.parent_path()) {
    if (fs::exists(directory / project_file, ignored_error)) {
      return directory;
    }
  }
  return start;
}

/// Returns an empty dict if dbt_project.yml cannot be read; loading the project reports the error.
Dict read_root_settings(const Invocation& invocation) {
  try {
    return load_root_package(invocation).settings;
  } catch (const Error&) {
    return {};
  }
}

Dict read_user_flags() {
  const fs::path path = resolve_directory(user_settings_file);
  if (std::error_code ignored_error; !fs::is_regular_file(path, ignored_error)) {
    return {};
  }
  const YamlDocument document = read_mapping_file(path, path.string());
  const Value& flags = document.get_root()["flags"];
  if (flags.has_value() && !flags.is_dict()) {
    throw Error(document.locate_value(flags), "`flags` must be a mapping of flag names to values");
  }
  return get_dict_entries(flags);
}

}  // namespace

Options::Options(std::string_view which, const Flags& flags, Dict command_line_values,
                 const InvocationStart& start)
    : command_line_values_(std::move(command_line_values)), user_flags_(read_user_flags()) {
  for (const Flag& flag : flags) {
    resolve_flag(flag, Value());
  }
  build_invocation(which, start);
  const Dict settings = read_root_settings(invocation_);
  if (const Value& project_flags = settings.get_value("flags"); project_flags.is_dict()) {
    for (const Flag& flag : flags) {
      resolve_flag(flag, project_flags);
    }
    build_invocation(which, start);
    for (const auto& [key, value] : project_flags.as_dict()) {
      if (!std::ranges::contains(flags, key.to_str(), &Flag::key)) {
        invocation_.arguments.set_value(key, value);
      }
    }
  }
  if (std::error_code ignored_error;
      fs::exists(get_project_directory() / project_file, ignored_error)) {
    const auto setting = [&](std::string_view key, const char* fallback) {
      return get_project_directory() / get_value_or(settings.get_value(key), fallback).to_str();
    };
    target_directory_ = get_project_path("target_path").value_or(setting("target-path", "target"));
    log_directory_ = get_string("log_path") ? resolve_directory(*get_string("log_path"))
                                            : setting("log-path", "logs");
    invocation_.arguments.set_value("log_path", log_directory_.string());
  }
}

void Options::resolve_flag(const Flag& flag, const Value& project_flags) {
  Setting setting{.value = command_line_values_.get_value(flag.key),
                  .origin = flag.get_long_name()};
  if (flag.kind == FlagKind::Toggle && setting.value.has_value() &&
      !flag.parse_value(setting.value, setting.origin).is_truthy()) {
    setting.origin.insert(std::string_view("--").size(), "no-");
  }
  if (!setting.value.has_value() && flag.source != FlagSource::CommandLine) {
    setting = read_environment_setting(flag);
  }
  if (!setting.value.has_value() && flag.source == FlagSource::Project) {
    setting = {.value = project_flags[flag.key],
               .origin = fmt::format("flags.{} in {}", flag.key, project_file)};
  }
  if (!setting.value.has_value()) {
    setting = {.value = user_flags_.get_value(flag.key),
               .origin = fmt::format("flags.{} in {}", flag.key, user_settings_file)};
  }
  const bool is_set = setting.value.has_value();
  Value value = is_set ? flag.parse_value(setting.value, setting.origin) : get_default_value(flag);
  if (is_set && !flag.unsupported_reason.empty() && value != get_default_value(flag)) {
    throw Error(fmt::format("{} is not supported: {}", setting.origin, flag.unsupported_reason));
  }
  if (value.has_value()) {
    values_.set_value(flag.key, std::move(value));
  }
}

void Options::build_invocation(std::string_view which, const InvocationStart& start) {
  Invocation& invocation = invocation_ = {.id = start.id, .started_at = start.started_at};
  invocation.command = which;
  invocation.project_dir =
      get_string("project_dir").transform(resolve_directory).value_or(fs::path());
  if (invocation.project_dir.empty()) {
    invocation.project_dir = find_project_directory();
  } else if (std::error_code ignored_error;
             !fs::is_directory(invocation.project_dir, ignored_error)) {
    throw Error(fmt::format("Invalid value for --project-dir: there is no directory {}",
                            invocation.project_dir.string()));
  }
  invocation.profiles_dir = get_string("profiles_dir").transform(resolve_directory);
  invocation.target_path = get_string("target_path");
  invocation.profile = get_string("profile");
  invocation.target = get_string("target");
  if (const Value& threads = get_value("threads"); threads.has_value()) {
    if (threads.as_int() < 1) {
      throw Error(fmt::format("Invalid value for --threads: it must be at least 1, not {}",
                              threads.as_int()));
    }
    invocation.threads = static_cast<int>(threads.as_int());
  }
  invocation.vars = get_dict_entries(get_value("vars"));
  invocation.version_check = get_bool("version_check");
  invocation.full_refresh = get_bool("full_refresh");
  invocation.reuse = get_value("reuse") != Value(false);
  invocation.empty = get_bool("empty");
  invocation.store_failures = get_bool("store_failures");
  invocation.favor_state = get_bool("favor_state");
  invocation.arguments = values_;
  invocation.arguments.set_value("which", which);
  invocation.arguments.set_value("project_dir", invocation.project_dir.string());
  invocation.arguments.set_value("profiles_dir",
                                 find_profiles_file(invocation).parent_path().string());
  invocation.arguments.set_value(
      "invocation_command", get_value_or(command_line_values_.get_value("invocation_command"), ""));
  read_time_flags(*this, invocation);
}

std::optional<std::string> Options::get_string(std::string_view key) const {
  const Value& value = get_value(key);
  return value.has_value() ? std::optional(value.to_str()) : std::nullopt;
}

std::optional<fs::path> Options::get_project_path(std::string_view key) const {
  return get_string(key).transform(
      [this](const std::string& path) { return get_project_directory() / path; });
}

}  // namespace drumlin

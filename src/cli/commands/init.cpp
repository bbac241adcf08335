#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "adapters/registry.h"
#include "cli/command.h"
#include "cli/starter_project.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

bool is_builtin_package(std::string_view name) {
  constexpr std::string_view prefix = "dbt_";
  return name == "dbt" || (name.starts_with(prefix) && get_adapter_registry().find_adapter(
                                                           name.substr(prefix.size())) != nullptr);
}

Flags get_init_flags() {
  return {{.key = "name",
           .kind = FlagKind::Argument,
           .help = "The name of the project and its new directory"},
          {.key = "skip_profile_setup", .help = "Write no profiles.yml", .aliases = "-s"},
          {.key = "skip_debug"}};
}

std::string read_new_project_name(const Options& options) {
  const std::string name = options.get_string("name").value_or("");
  if (name.empty()) {
    throw Error("init needs a name for the project").with_hint("try `drumlin init shop`");
  }
  const auto is_allowed = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  if (!std::ranges::all_of(name, is_allowed) || (name.front() >= '0' && name.front() <= '9')) {
    throw Error(fmt::format("{} is not a valid project name", Value(name).to_repr()))
        .with_hint("use letters, digits and underscores, and do not begin with a digit");
  }
  if (is_builtin_package(name)) {
    throw Error(fmt::format("'{}' is the name of a built-in package", name))
        .with_hint("choose another name");
  }
  return name;
}

/// Creates `directory`, or accepts an existing empty one.
void create_project_directory(const fs::path& directory) {
  std::error_code error_code;
  if (fs::exists(fs::symlink_status(directory, error_code))) {
    if (!fs::is_directory(directory, error_code) || !fs::is_empty(directory, error_code)) {
      throw Error(fmt::format("{} already exists, and init overwrites nothing", directory.string()))
          .with_hint("choose another name");
    }
  } else if (fs::create_directory(directory, error_code); error_code) {
    throw Error(fmt::format("cannot create {}: {}", directory.string(), error_code.message()));
  }
}

/// Escapes `text` for a double-quoted YAML scalar.
std::string escape_yaml_string(std::string_view text) {
  return replace_substrings(replace_substrings(text, "\\", "\\\\"), "\"", "\\\"");
}

int handle_init_command(CommandContext& context) {
  const Options& options = context.get_options();
  if (options.get_command_line_values().get_value("project_dir").has_value()) {
    throw Error("init does not take --project-dir")
        .with_hint("run it in the parent directory of the new project");
  }
  const std::string name = read_new_project_name(options);
  const std::optional<std::string> existing_profile = options.get_string("profile");
  const bool writes_profile = !existing_profile && !options.get_bool("skip_profile_setup");
  create_project_directory(name);
  for (const StarterFile& file : get_starter_files()) {
    if (writes_profile || file.path != "profiles.yml") {
      write_file(fs::path(name) / file.path,
                 replace_substrings(replace_substrings(file.text, "@NAME@", name), "@PROFILE@",
                                    escape_yaml_string(existing_profile.value_or(name))));
    }
  }
  const std::string warehouse =
      writes_profile ? "on DuckDB"
                     : fmt::format("for your profile '{}'", existing_profile.value_or(name));
  // A `profiles_dir` setting, such as DBT_PROFILES_DIR, would override the project's profiles.yml.
  const bool has_profiles_dir_override = writes_profile && options.get_string("profiles_dir");
  report_event(Level::Info, "ProjectCreated",
               fmt::format("Created {0}, a project {1}. Next:\n\n  cd {0}\n  drumlin build{2}\n",
                           name, warehouse, has_profiles_dir_override ? " --profiles-dir ." : ""),
               {{"project_name", name}});
  return exit_success;
}

}  // namespace

extern const Command init_command{
    .name = "init",
    .summary = "Create a starter project that builds on DuckDB with no setup",
    .examples =
        "drumlin init shop\n"
        "drumlin init shop --profile analytics    # use a profile that you already have",
    .get_flags = get_init_flags,
    .handler = handle_init_command,
    .uses_project = false,
};

}  // namespace drumlin

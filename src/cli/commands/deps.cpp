#include "cli/command.h"
#include "common/error.h"
#include "common/text.h"
#include "packages/install.h"

namespace drumlin {
namespace {

Flags get_deps_flags() {
  return {{.key = "upgrade", .help = "Resolve versions again, ignoring package-lock.yml"},
          {.key = "lock", .help = "Write package-lock.yml and install nothing"},
          {.key = "add_package",
           .kind = FlagKind::Text,
           .help = "Add NAME@VERSION to the list of packages first"},
          {.key = "source",
           .kind = FlagKind::Text,
           .help = "The source of the --add-package package",
           .default_value = "hub",
           .choices = "hub,git,local"}};
}

Dict parse_package_entry(const std::string& text, const std::string& source) {
  if (source == "local") {
    return {{"local", text}};
  }
  // A URL such as git@example.com:team/tools.git also contains an @.
  const std::size_t separator_index = text.rfind('@');
  const std::string version =
      separator_index == std::string::npos ? "" : text.substr(separator_index + 1);
  if (version.empty() || version.contains(':')) {
    throw Error("--add-package needs a version for a package from " + source)
        .with_hint("write it as in dbt-labs/dbt_utils@1.3.0");
  }
  if (source == "git") {
    return {{"git", text.substr(0, separator_index)}, {"revision", version}};
  }
  return {{"package", text.substr(0, separator_index)},
          {"version",
           version.contains(',') ? Value::from_strings(split_string(version, ",")) : version}};
}

int handle_deps_command(CommandContext& context) {
  const Options& options = context.get_options();
  InstallOptions install{.upgrade = options.get_bool("upgrade"),
                         .lock_only = options.get_bool("lock")};
  if (const std::optional<std::string> added = options.get_string("add_package")) {
    install.added = parse_package_entry(*added, options.get_string("source").value_or("hub"));
  }
  install_packages(options.get_invocation(), install);
  return exit_success;
}

}  // namespace

extern const Command deps_command{
    .name = "deps",
    .summary = "Install the packages that packages.yml or dependencies.yml lists",
    .examples =
        "drumlin deps\n"
        "drumlin deps --upgrade\n"
        "drumlin deps --add-package dbt-labs/dbt_utils@1.3.0",
    .get_flags = get_deps_flags,
    .handler = handle_deps_command};

}  // namespace drumlin

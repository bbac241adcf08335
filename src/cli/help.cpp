#include "cli/help.h"

#include <fmt/format.h>

#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::size_t name_width = 32;

std::string format_help_entry(std::string_view name, std::string_view description) {
  if (name.size() >= name_width) {
    return fmt::format("  {}\n{}", name, format_help_entry("", description));
  }
  return fmt::format("  {:<{}}{}\n", name, name_width, description);
}

std::string format_flag_usage(const Flag& flag) {
  const bool has_short_alias = flag.aliases.size() >= 2 && flag.aliases[1] != '-';
  std::string name =
      (has_short_alias ? fmt::format("{:.2}, ", flag.aliases) : "") + flag.get_long_name();
  switch (flag.kind) {
    case FlagKind::Switch:
    case FlagKind::Argument:
      return name;
    case FlagKind::Toggle:
      return flag.default_value == "true" ? replace_substrings(name, "--", "--[no-]") : name;
    case FlagKind::Integer:
      return name + " N";
    case FlagKind::StringList:
      return name + " VALUE...";
    case FlagKind::Mapping:
      return name + " YAML";
    default:
      return name + " VALUE";
  }
}

std::string format_flag_section(std::string_view title, const Flags& flags) {
  std::string text;
  for (const Flag& flag : flags) {
    if (flag.help.empty()) {
      continue;
    }
    const bool lists_choices = !flag.choices.empty() && flag.kind == FlagKind::Text;
    text += format_help_entry(
        format_flag_usage(flag),
        lists_choices
            ? fmt::format("{}: {}", flag.help, replace_substrings(flag.choices, ",", ", "))
            : std::string(flag.help));
  }
  return text.empty() ? "" : fmt::format("\n{}:\n{}", title, text);
}

}  // namespace

std::string format_general_help() {
  std::string text = "Runs dbt projects.\n\nUsage: drumlin COMMAND [FLAGS]\n\nCommands:\n";
  for (const Command* command : get_all_commands()) {
    text += fmt::format("  {:<18}{}\n", command->name, command->summary);
  }
  return text +
         "\nExamples:\n  drumlin init shop && cd shop && drumlin build\n"
         "  drumlin build --help    # each command's flags and examples\n";
}

std::string format_command_help(const Command& command) {
  const Flags flags = get_command_flags(command);
  std::string usage(command.name);
  for (const Flag& flag : flags) {
    usage += flag.kind == FlagKind::Argument ? " " + flag.get_long_name() : "";
  }
  return fmt::format(
      "{}\n\nUsage: drumlin {} [FLAGS]\n\nExamples:\n  {}\n{}{}", command.summary, usage,
      replace_substrings(trim_whitespace(command.examples), "\n", "\n  "),
      format_flag_section("Flags", flags),
      command.uses_project ? format_flag_section("Global flags", get_global_flags()) : "");
}

std::string format_version_text() {
  return fmt::format("Core:\n  - installed: {} (compatible)\n\ndrumlin {}\n", dbt_version,
                     DRUMLIN_VERSION);
}

}  // namespace drumlin

#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "project/settings.h"

namespace drumlin {

bool is_value_flag(const Flag& flag) {
  return flag.kind != FlagKind::Switch && flag.kind != FlagKind::Toggle;
}

std::vector<std::string> get_flag_names(const Flag& flag) {
  if (flag.kind == FlagKind::Argument) {
    return {std::string(flag.key)};
  }
  std::vector<std::string> names{flag.get_long_name()};
  if (flag.kind == FlagKind::Toggle) {
    names.push_back("!--no-" + names.front().substr(2));
  }
  if (!flag.aliases.empty()) {
    names.append_range(split_string(flag.aliases, ","));
  }
  return names;
}

namespace {

/// Returns the index of the first argument that is neither a flag nor a global flag's value.
std::size_t find_command_name_index(const std::vector<std::string>& arguments,
                                    const Flags& global_flag_list) {
  std::size_t index = 0;
  while (index < arguments.size() && arguments[index].starts_with('-')) {
    const bool has_value = std::ranges::any_of(global_flag_list, [&](const Flag& flag) {
      return is_value_flag(flag) && std::ranges::contains(get_flag_names(flag), arguments[index]);
    });
    index += has_value ? 2 : 1;
  }
  return index;
}

[[noreturn]] void reject_unknown_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command* command : get_all_commands()) {
    names.emplace_back(command->name);
  }
  throw Error(fmt::format("No such command '{}'", name))
      .with_hint(format_suggestion_or_choices(name, names));
}

/// Removes and returns the next word of the command name from `arguments`; empty if there is none.
std::string take_command_word(std::vector<std::string>& arguments, const Flags& global_flag_list) {
  const std::size_t index = find_command_name_index(arguments, global_flag_list);
  if (index >= arguments.size()) {
    return "";
  }
  std::string word = std::move(arguments[index]);
  arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(index));
  return word;
}

const Command* take_command(std::vector<std::string>& arguments, const Flags& global_flag_list) {
  std::string name = take_command_word(arguments, global_flag_list);
  const bool is_group = std::ranges::any_of(get_all_commands(), [&](const Command* command) {
    return command->name.starts_with(name + " ");
  });
  if (is_group) {
    const std::string second = take_command_word(arguments, global_flag_list);
    name = second.empty() ? "" : name + " " + second;
  }
  const Command* command = find_command(name);
  if (command == nullptr && !name.empty()) {
    reject_unknown_command(name);
  }
  return command;
}

/// Whether any of `arguments` could match one of a flag's `names`. Registering only such flags
/// makes the parser faster to construct.
bool can_match_arguments(const std::vector<std::string>& names,
                         const std::vector<std::string>& arguments) {
  return std::ranges::any_of(names, [&](std::string_view name) {
    name.remove_prefix(name.starts_with('!') ? 1 : 0);
    return !name.starts_with("--") ||
           std::ranges::any_of(arguments, [&](const auto& word) { return word.starts_with(name); });
  });
}

CLI::Option* add_cli_option(CLI::App& app, const Flag& flag,
                            const std::vector<std::string>& names) {
  const std::string joined = join_strings(names, ",");
  CLI::Option* option = is_value_flag(flag) ? app.add_option(joined) : app.add_flag(joined);
  if (flag.kind == FlagKind::StringList) {
    option->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
  return flag.kind == FlagKind::Argument ? option : option->take_all();
}

[[noreturn]] void reject_unknown_argument(const std::string& word, const Flags& flags) {
  if (!word.starts_with('-')) {
    throw Error(fmt::format("Got unexpected extra argument '{}'", word));
  }
  std::vector<std::string> names;
  for (const Flag& flag : flags) {
    names.push_back(flag.get_long_name());
  }
  const std::string hint = format_suggestion(word.substr(0, word.find('=')), names);
  throw Error(fmt::format("No such option '{}'", word.substr(0, word.find('='))))
      .with_hint(hint.empty() ? "--help lists the command's flags" : hint);
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> arguments) {
  const Flags global_flag_list = get_global_flags();
  CommandLine line{
      .flag_values = {{"invocation_command", "drumlin " + join_strings(arguments, " ")}}};
  line.command = take_command(arguments, global_flag_list);
  const Flags flags = line.command != nullptr ? get_command_flags(*line.command) + global_flag_list
                                              : global_flag_list;
  const bool has_models = std::ranges::contains(flags, "models", &Flag::key);

  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const CLI::Option* help = app.add_flag("-h,--help");
  const CLI::Option* version = app.add_flag("-V,-v,--version");
  std::vector<std::pair<const Flag*, const CLI::Option*>> options;
  for (const Flag& flag : flags) {
    const std::vector<std::string> names = has_models && flag.key == "select"
                                               ? std::vector<std::string>{"--select", "-s"}
                                               : get_flag_names(flag);
    if (can_match_arguments(names, arguments)) {
      options.emplace_back(&flag, add_cli_option(app, flag, names));
    }
  }
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    throw Error(error.what()).with_hint("--help lists the command's flags");
  }
  if (const std::vector<std::string> unknown = app.remaining(); !unknown.empty()) {
    reject_unknown_argument(unknown.front(), flags);
  }

  for (const auto& [flag, option] : options) {
    if (const std::vector<std::string>& texts = option->results(); !texts.empty()) {
      line.flag_values.set_value(flag->key, flag->kind == FlagKind::StringList
                                                ? Value::from_strings(texts)
                                                : Value(texts.back()));
    }
  }
  line.is_help_requested = help->count() > 0;
  line.is_version_requested = version->count() > 0;
  return line;
}

}  // namespace drumlin

#include "cli/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/command_line.h"
#include "common/text.h"

namespace drumlin {
namespace {

/// Maps each completion to its description.
using Candidates = std::map<std::string, std::string>;

/// The parser state after the words that precede the cursor.
struct CompletionState {
  std::string name;  ///< The command name, possibly incomplete.
  const Command* command = nullptr;
  Flags flags = get_global_flags();
  std::optional<Flag> pending_flag;  ///< The flag whose value the next word may be.

  std::optional<Flag> find_value_flag(const std::string& word) const {
    const auto found = std::ranges::find_if(flags, [&](const Flag& flag) {
      return is_value_flag(flag) && std::ranges::contains(get_flag_names(flag), word);
    });
    return found != flags.end() ? std::optional(*found) : std::nullopt;
  }

  void consume_word(const std::string& word) {
    if (word == "=") {
      return;  // bash splits `--flag=value` into three words
    }
    if (word.starts_with('-')) {
      pending_flag = find_value_flag(word);
    } else if (pending_flag) {
      pending_flag = pending_flag->kind == FlagKind::StringList ? pending_flag : std::nullopt;
    } else if (command == nullptr) {
      name += name.empty() ? word : " " + word;
      command = find_command(name);
      flags = command != nullptr ? get_command_flags(*command) + flags : flags;
    }
  }
};

Candidates get_choice_candidates(const Flag& flag, const std::string& prefix = "") {
  Candidates found;
  if (!flag.choices.empty()) {
    for (const std::string& choice : split_string(flag.choices, ",")) {
      found[prefix + choice];
    }
  }
  return found;
}

Candidates get_flag_candidates(const Flags& flags) {
  Candidates found{{"--help", "Show flags and examples"}};
  for (const Flag& flag : flags) {
    if (flag.help.empty() || flag.kind == FlagKind::Argument) {
      continue;
    }
    found[flag.get_long_name()] = flag.help;
    if (flag.kind == FlagKind::Toggle && flag.default_value == "true") {
      found["--no-" + flag.get_long_name().substr(2)] = "Turn off " + flag.get_long_name();
    }
  }
  return found;
}

/// Returns the next word of each command name that starts with the words of `partial_name`.
Candidates get_command_candidates(const std::string& partial_name) {
  const std::string prefix = partial_name.empty() ? "" : partial_name + " ";
  Candidates found;
  for (const Command* command : get_all_commands()) {
    // An alias of two words is one that dbt has deprecated.
    const std::string_view alias = command->alias.contains(' ') ? "" : command->alias;
    for (const std::string_view name : {command->name, alias}) {
      if (!name.empty() && name.starts_with(prefix)) {
        const std::vector<std::string> rest = split_string(name.substr(prefix.size()), " ");
        std::string& description = found[rest.front()];
        if (rest.size() == 1) {
          description = command->summary;
        } else {
          description += description.empty() ? rest[1] : ", " + rest[1];
        }
      }
    }
  }
  return found;
}

Candidates get_candidates(const CompletionState& state, const std::string& word) {
  if (word.starts_with('-')) {
    const std::string name = word.substr(0, word.find('='));
    const std::optional<Flag> flag = name != word ? state.find_value_flag(name) : std::nullopt;
    return flag ? get_choice_candidates(*flag, name + "=") : get_flag_candidates(state.flags);
  }
  if (state.pending_flag) {
    return get_choice_candidates(*state.pending_flag);
  }
  if (state.command == nullptr) {
    return get_command_candidates(state.name);
  }
  const auto argument = std::ranges::find(state.flags, FlagKind::Argument, &Flag::kind);
  return argument != state.flags.end() ? get_choice_candidates(*argument)
                                       : get_flag_candidates(state.flags);
}

}  // namespace

std::string format_completions(std::span<const std::string> words) {
  if (words.empty()) {
    return "";
  }
  CompletionState state;
  for (const std::string& word : words.first(words.size() - 1)) {
    state.consume_word(word);
  }
  const std::string partial_word = words.back() == "=" ? "" : words.back();
  std::string lines;
  for (const auto& [word, description] : get_candidates(state, partial_word)) {
    if (word.starts_with(partial_word)) {
      lines += fmt::format("{}{}{}\n", word, description.empty() ? "" : "\t", description);
    }
  }
  return lines;
}

}  // namespace drumlin

#include "cli/command.h"
#include "common/error.h"
#include "reporting/event_log.h"

// Each script passes the command line to the program, so it stays in sync with the commands and
// flags.
namespace drumlin {
namespace {

constexpr std::string_view bash_script = R"sh(_drumlin() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
}
complete -o default -F _drumlin drumlin)sh";

constexpr std::string_view zsh_script = R"sh(#compdef drumlin
_drumlin() {
  local -a found
  found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("${(@)found/$'\t'/:}")
  _describe drumlin found || _files
}
if [[ $funcstack[1] == _drumlin ]]; then _drumlin "$@"; else compdef _drumlin drumlin; fi)sh";

constexpr std::string_view fish_script = R"sh(function __drumlin_complete
    set -l words (commandline -opc)
    set -l begun (commandline -ct)
    set -l found (drumlin __complete $words[2..] "$begun" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$begun"
    end
end
complete -c drumlin -f -a '(__drumlin_complete)')sh";

Flags get_completion_flags() {
  return {{.key = "shell",
           .kind = FlagKind::Argument,
           .help = "bash, zsh or fish",
           .choices = "bash,zsh,fish"}};
}

int handle_completion_command(CommandContext& context) {
  const std::optional<std::string> shell = context.get_options().get_string("shell");
  if (!shell) {
    throw Error("completion needs the name of a shell").with_hint("add bash, zsh or fish");
  }
  print_result(std::string(shell == "bash"  ? bash_script
                           : shell == "zsh" ? zsh_script
                                            : fish_script));
  return exit_success;
}

}  // namespace

extern const Command completion_command{
    .name = "completion",
    .summary = "Print the shell completion script",
    .examples =
        "drumlin completion bash >> ~/.bashrc\n"
        "drumlin completion zsh >> ~/.zshrc    # after compinit\n"
        "drumlin completion fish > ~/.config/fish/completions/drumlin.fish",
    .get_flags = get_completion_flags,
    .handler = handle_completion_command,
    .prints_data = true,
    .uses_project = false,
};

}  // namespace drumlin

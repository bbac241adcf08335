#include "common/subprocess.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

namespace drumlin {
namespace {

std::vector<char*> build_environment(const std::vector<std::string>& excluded_variables) {
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (!std::ranges::contains(excluded_variables, assignment.substr(0, assignment.find('=')))) {
      variables.push_back(*entry);
    }
  }
  variables.push_back(nullptr);
  return variables;
}

/// A source may have the number of another entry's target, so all are first moved out of the way.
void add_descriptors(posix_spawn_file_actions_t& actions, const std::map<int, int>& descriptors) {
  int first_unused = 0;
  for (const auto& [target, source] : descriptors) {
    first_unused = std::max({first_unused, target + 1, source + 1});
  }
  for (const auto& [target, source] : descriptors) {
    posix_spawn_file_actions_adddup2(&actions, source, first_unused + target);
  }
  for (const auto& [target, source] : descriptors) {
    posix_spawn_file_actions_adddup2(&actions, first_unused + target, target);
    posix_spawn_file_actions_addclose(&actions, first_unused + target);
  }
}

}  // namespace

std::expected<pid_t, std::error_code> spawn_process(std::vector<std::string> arguments,
                                                    const SpawnOptions& options) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) {
    argv.push_back(argument.data());
  }
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  add_descriptors(actions, options.descriptors);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, options.starts_session ? POSIX_SPAWN_SETSID : 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.front(), &actions, &attributes, argv.data(),
                                 build_environment(options.excluded_variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return std::unexpected(std::error_code(error, std::generic_category()));
  }
  return child;
}

int wait_for_process(pid_t child) {
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace drumlin

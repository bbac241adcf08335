#include "adapters/snowflake/environment.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "common/error.h"
#include "common/platform/process.h"

namespace drumlin {
namespace {

constexpr std::array driver_variables = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION",
                                         "SF_DISABLE_MINICORE"};

bool has_driver_variables() {
  return std::ranges::all_of(driver_variables,
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

void restart_with_driver_environment(const std::vector<std::string>& arguments) {
  if (has_driver_variables()) {
    return;
  }
  // `environ` is not modified, so that it still reflects the initial environment if `execve` fails.
  std::vector<std::string> added;
  for (const char* name : driver_variables) {
    if (std::getenv(name) == nullptr) {
      added.push_back(fmt::format("{}=true", name));
    }
  }
  std::vector<const char*> variables;
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    variables.push_back(*variable);
  }
  for (const std::string& variable : added) {
    variables.push_back(variable.c_str());
  }
  variables.push_back(nullptr);

  const std::filesystem::path program = get_executable_path();
  std::vector<const char*> argv = {program.c_str()};
  for (const std::string& argument : arguments) {
    argv.push_back(argument.c_str());
  }
  argv.push_back(nullptr);
  execve(program.c_str(), const_cast<char* const*>(argv.data()),
         const_cast<char* const*>(variables.data()));
}

bool is_driver_variable(std::string_view name) {
  return std::ranges::contains(driver_variables, name);
}

void require_driver_environment() {
  if (!has_driver_variables()) {
    throw Error("Snowflake's driver was not loaded, as it would probe cloud metadata addresses")
        .with_hint(fmt::format("export {}=true {}=true", driver_variables[0], driver_variables[1]));
  }
}

}  // namespace drumlin

#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flag.h"
#include "project/invocation.h"

namespace drumlin {

struct RetryState;

/// Identifies an invocation. `retry` passes its own to the command that it resumes.
struct InvocationStart {
  std::string id;
  Instant started_at;
};

/// The resolved flag values of one command, by key.
class Options {
 public:
  /// Each flag takes the first value found in `command_line_values`, the environment,
  /// dbt_project.yml,
  /// ~/.dbt/user_settings.yml and its default. `which` is dbt's name for the command.
  Options(std::string_view which, const Flags& flags, Dict command_line_values,
          const InvocationStart& start);

  /// Undefined if the flag has no value.
  const Value& get_value(std::string_view key) const { return values_.get_value(key); }
  bool get_bool(std::string_view key) const { return get_value(key).is_truthy(); }
  std::optional<std::string> get_string(std::string_view key) const;
  std::vector<std::string> get_strings(std::string_view key) const {
    return get_value(key).as_strings();
  }
  /// Returns the flag's value as a path. A relative path is resolved against the project directory.
  std::optional<std::filesystem::path> get_project_path(std::string_view key) const;

  /// Returns only the values that were set on the command line.
  const Dict& get_command_line_values() const { return command_line_values_; }
  const Invocation& get_invocation() const { return invocation_; }
  const std::filesystem::path& get_project_directory() const { return invocation_.project_dir; }
  /// The target and log directories are empty paths if there is no dbt_project.yml.
  const std::filesystem::path& get_target_directory() const { return target_directory_; }
  const std::filesystem::path& get_log_directory() const { return log_directory_; }

  /// Under `retry`: the work that the previous invocation did not complete.
  std::shared_ptr<const RetryState> retry_state;

 private:
  void resolve_flag(const Flag& flag, const Value& project_flags);
  void build_invocation(std::string_view which, const InvocationStart& start);

  Dict command_line_values_;
  Dict user_flags_;  ///< `flags` of ~/.dbt/user_settings.yml.
  Dict values_;
  Invocation invocation_;
  std::filesystem::path target_directory_;
  std::filesystem::path log_directory_;
};

}  // namespace drumlin

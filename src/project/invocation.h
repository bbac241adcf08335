#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/time.h"
#include "value/value.h"

namespace drumlin {

/// The dbt Core release whose behaviour drumlin follows, and which templates see as `dbt_version`.
inline constexpr const char* dbt_version = "1.12.8";

/// The options of one command, from its flags and their environment variables.
struct Invocation {
  std::string id;
  Instant started_at;
  std::string command;  ///< dbt's `which`: `run`, `build`, `list`, `run-operation`...

  std::filesystem::path project_dir;  ///< Absolute, with symbolic links unresolved.
  std::optional<std::filesystem::path> profiles_dir;
  std::optional<std::filesystem::path> target_path;
  std::optional<std::string> profile;
  std::optional<std::string> target;
  std::optional<int> threads;
  Dict vars;

  bool version_check = true;
  bool full_refresh = false;
  bool reuse = true;  ///< False under `--no-reuse`.
  bool empty = false;
  bool store_failures = false;
  bool favor_state = false;
  std::optional<TimeWindow> sample;
  std::optional<Instant> event_time_start;
  std::optional<Instant> event_time_end;

  /// Every flag, keyed by its snake_case name. This is the source of `invocation_args_dict`, of
  /// `args` in run_results.json and, with upper-case keys, of `flags`.
  Dict arguments;
};

}  // namespace drumlin

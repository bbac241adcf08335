#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace drumlin {

enum class FlagKind : std::uint8_t {
  Switch,      ///< `--name`
  Toggle,      ///< `--name` or `--no-name`
  Text,        ///< `--name VALUE`
  Integer,     ///< `--name N`
  StringList,  ///< `--name A B`, and may be repeated
  Mapping,     ///< `--name '{a: 1}'`, in YAML
  Argument,    ///< A positional argument
};

/// Where a flag may be set besides the command line.
enum class FlagSource : std::uint8_t {
  CommandLine,
  EnvironmentVariable,  ///< Also as `DBT_ENGINE_KEY` or `DBT_KEY`.
  Project,              ///< Also as those variables, and under `flags:` in dbt_project.yml.
};

/// A command-line flag. Its long name is `key` with dashes: `full_refresh` is `--full-refresh`.
struct Flag {
  std::string_view key;
  FlagKind kind = FlagKind::Switch;
  std::string_view help;           ///< If empty, `--help` omits the flag.
  std::string_view aliases;        ///< Comma-separated alternative names: `-m,--models`.
  std::string_view default_value;  ///< In command-line syntax.
  std::string_view choices;        ///< The only values allowed: `json,text`.
  FlagSource source = FlagSource::CommandLine;
  std::string_view unsupported_reason;  ///< If not empty, any value but the default is rejected
                                        ///< with this reason.

  /// Returns a name such as `--full-refresh`.
  std::string get_long_name() const;
  /// Converts `raw_value`, a string or a YAML value, to the flag's type. Throws an Error that names
  /// `origin` if it is invalid.
  Value parse_value(const Value& raw_value, std::string_view origin) const;
};

using Flags = std::vector<Flag>;

Flags operator+(Flags flags, const Flags& other);

/// Returns the flags that every command accepts, before or after its name.
Flags get_global_flags();

/// `--select`, `--exclude` and `--selector`. `-m` and `--models` are aliases of `--select`, unless
/// the command defines a `models` flag.
Flags get_selection_flags();
/// `--resource-type` and `--exclude-resource-type`.
Flags get_resource_type_flags();
/// `--event-time-start`, `--event-time-end` and `--sample`.
Flags get_event_time_flags();
Flags get_full_refresh_flag();
Flags get_reuse_flag();
Flags get_empty_flag();
Flags get_store_failures_flag();
Flags get_show_seeds_flag();
/// `--inline`, `--output` and `--no-introspect`.
Flags get_inline_flags();

}  // namespace drumlin

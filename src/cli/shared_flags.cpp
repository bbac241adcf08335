#include "cli/flag.h"

namespace drumlin {
namespace {

using enum FlagKind;
using enum FlagSource;

constexpr std::string_view log_formats = "text,debug,json,default";
constexpr std::string_view log_levels = "debug,info,warn,error,none";

// clang-format off
constexpr Flag project_flags[] = {
    {.key = "project_dir", .kind = Text, .help = "The project directory; by default the nearest with a dbt_project.yml, searching upward", .source = EnvironmentVariable},
    {.key = "profiles_dir", .kind = Text, .help = "The directory that contains profiles.yml", .source = EnvironmentVariable},
    {.key = "profile", .kind = Text, .help = "The profile to use, overriding dbt_project.yml", .source = EnvironmentVariable},
    {.key = "target", .kind = Text, .help = "The profile's output to use", .aliases = "-t", .source = EnvironmentVariable},
    {.key = "target_path", .kind = Text, .help = "The output directory for artifacts and compiled SQL", .source = EnvironmentVariable},
    {.key = "vars", .kind = Mapping, .help = "Values for var(), overriding the project's vars", .default_value = "{}"},
    {.key = "version_check", .kind = Toggle, .help = "Enforce require-dbt-version", .default_value = "true", .source = Project},
    {.key = "write_json", .kind = Toggle, .help = "Write manifest.json and run_results.json", .default_value = "true", .source = Project},
};

constexpr Flag execution_flags[] = {
    {.key = "threads", .kind = Integer, .help = "The maximum number of nodes to run concurrently"},
    {.key = "single_threaded", .kind = Toggle, .source = EnvironmentVariable},
    {.key = "fail_fast", .kind = Toggle, .help = "Stop at the first failure", .aliases = "-x", .source = Project},
    {.key = "warn_error", .kind = Toggle, .help = "Treat every warning as a failure", .source = Project},
    {.key = "warn_error_options", .kind = Mapping, .help = "Warnings to fail on, show or hide: '{error: all, warn: [...], silence: [...]}'", .default_value = "{}", .source = Project},
    {.key = "indirect_selection", .kind = Text, .help = "Which tests of a selected node to include", .default_value = "eager", .choices = "eager,cautious,buildable,empty", .source = Project},
    {.key = "state", .kind = Text, .help = "The directory of a previous command's artifacts", .aliases = "--deprecated-state", .source = EnvironmentVariable},
    {.key = "defer", .kind = Toggle, .help = "Resolve unselected parents that are missing from this target from the saved state", .aliases = "--deprecated-defer", .source = EnvironmentVariable},
    {.key = "defer_state", .kind = Text, .help = "The state directory to defer to, overriding --state", .source = EnvironmentVariable},
    {.key = "favor_state", .kind = Toggle, .help = "Defer unselected parents even if they exist in this target", .aliases = "--deprecated-favor-state", .source = EnvironmentVariable},
};

constexpr Flag output_flags[] = {
    {.key = "quiet", .kind = Toggle, .help = "Show only failures and results", .aliases = "-q", .source = EnvironmentVariable},
    {.key = "debug", .kind = Toggle, .help = "Show debug events, including each SQL statement", .aliases = "-d", .source = Project},
    {.key = "log_level", .kind = Text, .help = "The minimum log level for the console", .default_value = "info", .choices = log_levels, .source = Project},
    {.key = "log_format", .kind = Text, .help = "The log format for the console", .default_value = "default", .choices = log_formats, .source = Project},
    {.key = "log_path", .kind = Text, .help = "The directory for dbt.log", .source = EnvironmentVariable},
    {.key = "log_level_file", .kind = Text, .help = "The minimum log level for dbt.log", .default_value = "debug", .choices = log_levels, .source = Project},
    {.key = "log_format_file", .kind = Text, .help = "The log format for dbt.log", .choices = log_formats, .source = Project},
    {.key = "log_file_max_bytes", .kind = Integer, .default_value = "10485760", .source = EnvironmentVariable},
    {.key = "use_colors", .kind = Toggle, .help = "Colour the output on a terminal", .default_value = "true", .source = Project},
    {.key = "print", .kind = Toggle, .help = "Show the output of print() in templates", .aliases = "--deprecated-print,!--deprecated-no-print", .default_value = "true", .source = EnvironmentVariable},
    {.key = "printer_width", .kind = Integer, .default_value = "80", .source = Project},
};

/// Accepted and ignored: they configure dbt internals that drumlin does not have.
constexpr Flag ignored_flags[] = {
    {.key = "cache_selected_only", .kind = Toggle, .source = Project},
    {.key = "export_saved_queries", .kind = Toggle},
    {.key = "hints_enabled", .kind = Toggle},
    {.key = "include_saved_query", .kind = Toggle},
    {.key = "log_cache_events", .kind = Toggle},
    {.key = "partial_parse", .kind = Toggle, .default_value = "true", .source = Project},
    {.key = "partial_parse_file_diff", .kind = Toggle, .default_value = "true"},
    {.key = "partial_parse_file_path", .kind = Text},
    {.key = "populate_cache", .kind = Toggle, .default_value = "true", .source = Project},
    {.key = "send_anonymous_usage_stats", .kind = Toggle},
    {.key = "show_all_deprecations", .kind = Toggle},
    {.key = "show_resource_report", .kind = Toggle},
    {.key = "sqlparse", .kind = Text},
    {.key = "static_parser", .kind = Toggle, .default_value = "true", .source = Project},
    {.key = "use_colors_file", .kind = Toggle},
    {.key = "use_experimental_parser", .kind = Toggle, .source = Project},
    {.key = "use_fast_test_edges", .kind = Toggle},
    {.key = "use_v2_parser", .kind = Toggle},
    {.key = "v2_parser", .kind = Text},
};

constexpr Flag unsupported_flags[] = {
    {.key = "macro_debugging", .kind = Toggle, .source = EnvironmentVariable, .unsupported_reason = "there is no Python debugger to enter"},
    {.key = "maximum_seed_size_mib", .kind = Integer, .default_value = "1", .source = Project, .unsupported_reason = "state: compares seeds of up to 1 MiB by content"},
    {.key = "record_timing_info", .kind = Text, .aliases = "-r", .unsupported_reason = "it records a profile of Python; dbt.log has the time of each statement"},
    {.key = "snowflake_projects_otel", .kind = Toggle, .source = Project, .unsupported_reason = "drumlin emits no OpenTelemetry spans"},
    {.key = "upload_to_artifacts_ingest_api", .kind = Toggle, .source = EnvironmentVariable, .unsupported_reason = "drumlin uploads nothing"},
};
// clang-format on

}  // namespace

Flags get_global_flags() {
  Flags flags(std::from_range, project_flags);
  flags.append_range(execution_flags);
  flags.append_range(output_flags);
  flags.append_range(ignored_flags);
  flags.append_range(unsupported_flags);
  return flags;
}

Flags get_selection_flags() {
  return {{.key = "select",
           .kind = StringList,
           .help = "The nodes to include: orders+, tag:daily, state:modified",
           .aliases = "-s,-m,--models,--model"},
          {.key = "exclude", .kind = StringList, .help = "The nodes to exclude"},
          {.key = "selector", .kind = Text, .help = "A selection named in selectors.yml"}};
}

Flags get_resource_type_flags() {
  constexpr std::string_view types =
      "model,seed,snapshot,test,unit_test,function,source,analysis,exposure,metric,"
      "semantic_model,saved_query,default,all";
  return {{.key = "resource_types",
           .kind = StringList,
           .help = "Select only nodes of these resource types",
           .aliases = "--resource-type",
           .choices = types,
           .source = EnvironmentVariable},
          {.key = "exclude_resource_types",
           .kind = StringList,
           .help = "Exclude nodes of these resource types",
           .aliases = "--exclude-resource-type",
           .choices = types,
           .source = EnvironmentVariable}};
}

Flags get_event_time_flags() {
  return {
      {.key = "event_time_start",
       .kind = Text,
       .help = "Run microbatches from this time, in UTC",
       .source = EnvironmentVariable},
      {.key = "event_time_end",
       .kind = Text,
       .help = "Run microbatches up to this time",
       .source = EnvironmentVariable},
      {.key = "sample",
       .kind = Text,
       .help =
           "Filter refs and sources to an event time window: '3 days' or '{start: ..., end: ...}'",
       .source = EnvironmentVariable}};
}

Flags get_full_refresh_flag() {
  return {{.key = "full_refresh",
           .help = "Rebuild incremental models from all of their input",
           .aliases = "-f",
           .source = EnvironmentVariable}};
}

Flags get_reuse_flag() {
  return {{.key = "reuse",
           .kind = Toggle,
           .help = "Skip the work that no change requires; --no-reuse runs every node as dbt does",
           .default_value = "true",
           .source = EnvironmentVariable}};
}

Flags get_empty_flag() {
  return {{.key = "empty",
           .kind = Toggle,
           .help = "Read no rows from refs and sources",
           .source = EnvironmentVariable}};
}

Flags get_store_failures_flag() {
  return {{.key = "store_failures",
           .help = "Store each test's failing rows in a table",
           .source = EnvironmentVariable}};
}

Flags get_show_seeds_flag() {
  return {{.key = "show", .help = "Show the first rows of each seed"}};
}

Flags get_inline_flags() {
  return {
      {.key = "inline", .kind = Text, .help = "A query, with Jinja, to use instead of a selection"},
      {.key = "output",
       .kind = Text,
       .help = "The output format",
       .default_value = "text",
       .choices = "text,json"},
      {.key = "introspect",
       .kind = Toggle,
       .help = "Allow templates to query the warehouse",
       .default_value = "true",
       .source = EnvironmentVariable}};
}

}  // namespace drumlin

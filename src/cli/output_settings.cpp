#include "cli/output_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/error.h"
#include "project/settings.h"
#include "reporting/console.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

std::optional<Level> parse_log_level(std::string_view name) {
  constexpr std::pair<std::string_view, Level> levels[] = {{"debug", Level::Debug},
                                                           {"info", Level::Info},
                                                           {"warn", Level::Warn},
                                                           {"error", Level::Error}};
  for (const auto& [word, level] : levels) {
    if (word == name) {
      return level;
    }
  }
  return std::nullopt;
}

LogFormat parse_log_format(std::string_view name, LogFormat fallback) {
  if (name == "json") {
    return LogFormat::Json;
  }
  if (name == "default") {
    return fallback;
  }
  return name == "debug" ? LogFormat::Debug : LogFormat::Text;
}

/// Whether standard output is a document that a warning would corrupt.
bool is_document_only(const Command& command, const Options& options) {
  return command.prints_json_only &&
         (options.get_string("output") == "json" || options.get_string("output") == "markdown");
}

std::optional<Level> get_console_level(const Command& command, const Options& options) {
  const std::optional<Level> level = parse_log_level(options.get_value("log_level").to_str());
  if (!level) {
    return std::nullopt;
  }
  if (options.get_bool("quiet") || is_document_only(command, options)) {
    return Level::Error;
  }
  if (options.get_bool("debug")) {
    return Level::Debug;
  }
  return command.prints_data && level == Level::Info ? Level::Warn : level;
}

bool should_use_colors(const Options& options) {
  const char* no_color = std::getenv("NO_COLOR");
  return options.get_bool("use_colors") && options.get_string("log_format") != "json" &&
         (no_color == nullptr || *no_color == '\0') && supports_ansi_escapes();
}

struct WarningRules {
  std::vector<std::string> error;
  std::vector<std::string> warn;
  std::vector<std::string> silence;

  /// Precedence, highest first: a rule that names `event`, a `Deprecations` rule, then `all`.
  WarningAction operator()(std::string_view event) const {
    const bool is_deprecation = event.contains("Deprecat");
    for (const std::string_view name : {event, is_deprecation ? "Deprecations" : event}) {
      if (std::ranges::contains(silence, name)) {
        return WarningAction::Silence;
      }
      if (std::ranges::contains(warn, name)) {
        return WarningAction::Show;
      }
      if (std::ranges::contains(error, name)) {
        return WarningAction::Fail;
      }
    }
    const bool fails_on_all =
        std::ranges::contains(error, "all") || std::ranges::contains(error, "*");
    return fails_on_all ? WarningAction::Fail : WarningAction::Show;
  }
};

WarningRules read_warning_rules(const Dict& settings) {
  WarningRules rules;
  for (const auto& [key, names] : settings) {
    const std::string word = key.to_str();
    if (word == "error" || word == "include") {
      rules.error.append_range(names.as_strings());
    } else if (word == "warn" || word == "exclude") {
      rules.warn.append_range(names.as_strings());
    } else if (word == "silence") {
      rules.silence = names.as_strings();
    } else {
      throw Error(fmt::format("warn_error_options has no key '{}'", word))
          .with_hint("its keys are error, warn and silence");
    }
  }
  return rules;
}

}  // namespace

void open_logs(const Command& command, const Options& options) {
  const std::string format = options.get_value("log_format").to_str();
  const std::string file_format =
      options.get_string("log_format_file").value_or(format == "json" ? format : "debug");
  get_event_log().open_outputs({
      .invocation_id = options.get_invocation().id,
      .console = {.level = get_console_level(command, options),
                  .format = parse_log_format(format, LogFormat::Text)},
      .file = {.level = parse_log_level(options.get_value("log_level_file").to_str()),
               .format = parse_log_format(file_format, LogFormat::Debug)},
      .file_path = options.get_log_directory().empty() || !command.uses_project
                       ? ""
                       : options.get_log_directory() / "dbt.log",
      .file_max_bytes =
          static_cast<std::uintmax_t>(options.get_value("log_file_max_bytes").as_int()),
      .use_colours = should_use_colors(options),
      .shows_data_warnings = options.get_bool("quiet") && !is_document_only(command, options) &&
                             options.get_value("log_level") != "none",
      .shows_template_prints = options.get_bool("print") && !is_document_only(command, options),
  });
}

void apply_warning_flags(const Options& options) {
  WarningRules rules =
      read_warning_rules(get_dict_entries(options.get_value("warn_error_options")));
  if (options.get_bool("warn_error")) {
    rules.error = {"all"};
    rules.warn.clear();
  }
  get_event_log().set_warning_policy(std::move(rules));
}

}  // namespace drumlin

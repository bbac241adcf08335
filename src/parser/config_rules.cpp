#include "parser/config_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "common/text.h"
#include "project/config_defaults.h"
#include "project/settings.h"
#include "value/json.h"

namespace drumlin {
namespace {

enum class MergeBehavior : std::uint8_t { Replace, Append, Update, Grants };
enum class ValueKind : std::uint8_t {
  Any,
  Flag,
  Text,
  TextOrList,
  TextList,
  Count,
  Mapping,
  Hooks
};

struct ConfigRule {
  ValueKind kind = ValueKind::Any;
  MergeBehavior merge = MergeBehavior::Replace;
  std::vector<std::string> choices;
};

StringMap<ConfigRule> make_config_rules() {
  StringMap<ConfigRule> rules;
  const auto add_rule = [&](std::string_view keys, const ConfigRule& rule) {
    for (std::string& key : split_string(keys, " ")) {
      rules.emplace(std::move(key), rule);
    }
  };
  add_rule("enabled full_refresh quote_columns store_failures", {.kind = ValueKind::Flag});
  add_rule(
      "alias schema database group materialized incremental_strategy on_schema_change delimiter "
      "strategy target_schema target_database updated_at dbt_valid_to_current store_failures_as "
      "where fail_calc warn_if error_if severity loaded_at_field loaded_at_query runtime_version",
      {.kind = ValueKind::Text});
  add_rule("unique_key check_cols", {.kind = ValueKind::TextOrList});
  add_rule("tags packages", {.kind = ValueKind::TextList, .merge = MergeBehavior::Append});
  add_rule("pre-hook post-hook", {.kind = ValueKind::Hooks, .merge = MergeBehavior::Append});
  add_rule("meta quoting column_types docs contract latest_version_pointer",
           {.kind = ValueKind::Mapping, .merge = MergeBehavior::Update});
  add_rule("persist_docs snapshot_meta_column_names snowflake", {.kind = ValueKind::Mapping});
  add_rule("grants", {.kind = ValueKind::Mapping, .merge = MergeBehavior::Grants});
  add_rule("limit", {.kind = ValueKind::Count});
  add_rule("access", {.choices = {"private", "protected", "public"}});
  add_rule("on_configuration_change", {.choices = {"apply", "continue", "fail"}});
  add_rule("on_error", {.choices = {"skip_children", "continue"}});
  add_rule("type", {.choices = {"scalar", "aggregate", "table"}});
  add_rule("volatility", {.choices = {"deterministic", "stable", "non-deterministic"}});
  return rules;
}

/// A `key` that resource `type` does not define is passed through unchanged.
const ConfigRule& get_config_rule(std::string_view key, ResourceType type) {
  static const StringMap<ConfigRule> rules = make_config_rules();
  static const ConfigRule passthrough_rule;
  const auto found = rules.find(key);
  return found != rules.end() && get_default_config(type).contains(key) ? found->second
                                                                        : passthrough_rule;
}

Error make_config_value_error(std::string_view key, std::string_view expected, const Value& value) {
  return Error(fmt::format("`{}` must be {}, not {}", key, expected, value.to_repr()));
}

List to_item_list(const Value& value) {
  if (value.is_list()) {
    return value.as_list();
  }
  return value.has_value() ? List{value} : List{};
}

List concatenate_lists(const Value& first, const Value& second) {
  List items = to_item_list(first);
  items.append_range(to_item_list(second));
  return items;
}

Dict merge_grants(Dict grants, const Dict& layer) {
  for (const auto& [key, grantees] : layer) {
    const std::string name = key.to_str();
    const bool is_additive = name.starts_with('+');
    const std::string privilege = name.substr(is_additive ? 1 : 0);
    grants.set_value(privilege, concatenate_lists(
                                    is_additive ? grants.get_value(privilege) : Value(), grantees));
  }
  return grants;
}

Value merge_setting(std::string_view key, const Value& old_value, const Value& new_value,
                    ResourceType type) {
  const MergeBehavior merge = get_config_rule(key, type).merge;
  const bool is_replacement =
      type == ResourceType::Exposure || (type == ResourceType::Source && key == "tags");
  if (merge == MergeBehavior::Replace || is_replacement) {
    return new_value;
  }
  if (merge == MergeBehavior::Append) {
    return concatenate_lists(old_value, new_value);
  }
  if (key == "latest_version_pointer" && new_value.is_bool()) {
    return apply_defaults(get_dict_entries(old_value), Dict{{"enabled", new_value}});
  }
  if (!new_value.is_dict() && new_value.has_value()) {
    throw make_config_value_error(key, "a mapping", new_value);
  }
  return merge == MergeBehavior::Grants
             ? merge_grants(get_dict_entries(old_value), get_dict_entries(new_value))
             : apply_defaults(get_dict_entries(old_value), new_value);
}

Value normalize_hook(std::string_view key, Value hook) {
  // Macros such as `before_begin(...)` return a hook as JSON text.
  if (hook.is_string() && trim_whitespace(hook.as_string()).starts_with("{\"")) {
    hook = parse_json(hook.as_string());
  }
  const Value& sql = hook.is_dict() ? hook["sql"] : hook;
  if (!sql.is_string()) {
    throw make_config_value_error(key, "SQL text, a mapping with `sql`, or a list of those", hook);
  }
  return Dict{{"sql", sql},
              {"transaction", get_value_or(hook["transaction"], true)},
              {"index", get_value_or(hook["index"], Value::make_none())}};
}

Value normalize_count(std::string_view key, const Value& value) {
  const std::string text = value.to_str();
  std::int64_t count = 0;
  const auto [end, error_code] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error_code != std::errc() || *end != '\0') {
    throw make_config_value_error(key, "an integer", value);
  }
  return count;
}

void require_boolean(std::string_view key, const Value& value) {
  if (!value.is_bool()) {
    throw make_config_value_error(key, "true or false", value)
        .with_hint(value.is_string() ? "remove the quotes, or end a template with `| as_bool`"
                                     : "");
  }
}

Value normalize_mapping(std::string_view key, const Value& value, const Value& default_value) {
  if (!value.is_dict()) {
    throw make_config_value_error(key, "a mapping", value);
  }
  for (const auto& [name, default_entry] : get_dict_entries(default_value)) {
    if (const Value& actual = value[name.as_string()];
        default_entry.is_bool() && !actual.is_undefined()) {
      require_boolean(fmt::format("{}.{}", key, name.as_string()), actual);
    }
  }
  return default_value.is_truthy() ? apply_defaults(default_value.as_dict(), value) : value;
}

Value normalize_setting(std::string_view key, const Value& value, ResourceType type) {
  const ConfigRule& rule = get_config_rule(key, type);
  const Value& default_value = get_default_config(type).get_value(key);
  if (!value.has_value() && key != "enabled") {
    const bool needs_value =
        default_value.is_list() || rule.kind == ValueKind::Mapping || key == "materialized";
    return needs_value ? default_value : Value::make_none();
  }
  if (!rule.choices.empty()) {
    require_choice(key, value, rule.choices);
  }
  switch (rule.kind) {
    case ValueKind::Flag:
      require_boolean(key, value);
      return value;
    case ValueKind::TextOrList:
      return value.is_list() ? Value::from_strings(value.as_strings()) : Value(value.to_str());
    case ValueKind::Text:
      return value.is_string() ? value : Value(value.to_str());
    case ValueKind::TextList:
      return Value::from_strings(value.as_strings());
    case ValueKind::Count:
      return normalize_count(key, value);
    case ValueKind::Mapping:
      return normalize_mapping(key, value, default_value);
    case ValueKind::Hooks: {
      List hooks = to_item_list(value);
      for (Value& hook : hooks) {
        hook = normalize_hook(key, hook);
      }
      return hooks;
    }
    case ValueKind::Any:
      break;
  }
  if (key == "static_analysis" && value.is_bool()) {
    return value.is_truthy() ? "on" : "off";
  }
  return value;
}

/// `store_failures_as` takes precedence if it is set; otherwise it is derived from
/// `store_failures`.
void normalize_test_config(Config& config) {
  if (const std::optional<std::string> storage = config.get_string("store_failures_as")) {
    config.set_value("store_failures", *storage != "ephemeral");
  } else if (config.get_value("store_failures").has_value()) {
    config.set_value("store_failures_as",
                     config.get_flag("store_failures") ? "table" : "ephemeral");
  }
  if (const Value& severity = config.get_settings().get_value("severity");
      !severity.is_undefined()) {
    require_choice("severity", to_lower(severity.to_str()), {"warn", "error"});
  }
}

void normalize_model_freshness(Config& config) {
  const Value& build_after = config.get_value("freshness")["build_after"];
  const Dict defaults = {
      {"count", Value::make_none()}, {"period", Value::make_none()}, {"updates_on", "any"}};
  config.set_value("freshness",
                   build_after.is_dict()
                       ? Value(Dict{{"build_after", apply_defaults(defaults, build_after)}})
                       : Value::make_none());
}

}  // namespace

void merge_config(Dict& settings, const Dict& layer, ResourceType type) {
  for (const auto& [name, new_value] : layer) {
    std::string key(trim_whitespace(name.to_str()));
    if (key == "pre_hook" || key == "post_hook") {
      std::ranges::replace(key, '_', '-');
    }
    settings.set_value(key == name.to_str() ? name : Value(key),
                       merge_setting(key, settings.get_value(key), new_value, type));
  }
}

Config finalize_config(const Dict& settings, ResourceType type, const Locator& locate) {
  Dict normalized;
  normalized.reserve(settings.size());
  for (const auto& [key, value] : settings) {
    try {
      normalized.set_value(key, normalize_setting(key.as_string(), value, type));
    } catch (Error& error) {
      error.location = locate(value);
      throw;
    }
  }
  Config config(std::move(normalized), &get_default_config(type));
  if (type == ResourceType::Test) {
    normalize_test_config(config);
  }
  if (type == ResourceType::Model && settings.contains("freshness")) {
    normalize_model_freshness(config);
  }
  return config;
}

Dict merge_recursively(Dict base, const Dict& layer) {
  for (const auto& [key, value] : layer) {
    const Value* old_value = base.find_value(key);
    if (old_value != nullptr && value.is_dict()) {
      base.set_value(key, merge_recursively(get_dict_entries(*old_value), value.as_dict()));
    } else if (old_value != nullptr && value.is_list()) {
      base.set_value(key, concatenate_lists(value, *old_value));
    } else {
      base.set_value(key, value);
    }
  }
  return base;
}

Dict apply_defaults(Dict defaults, const Value& overrides) {
  defaults.update_entries(get_dict_entries(overrides));
  return defaults;
}

void require_choice(std::string_view setting, const Value& value,
                    const std::vector<std::string>& choices, const Location& location) {
  if (!value.has_value()) {
    throw Error(location, fmt::format("`{}` is required", setting))
        .with_hint("choose from: " + join_strings(choices, ", "));
  }
  if (!std::ranges::contains(choices, value.to_str())) {
    throw Error(location, fmt::format("{} is not a valid value for `{}`", value.to_repr(), setting))
        .with_hint(format_suggestion_or_choices(value.to_str(), choices));
  }
}

}  // namespace drumlin

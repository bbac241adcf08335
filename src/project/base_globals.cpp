#include "project/base_globals.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <functional>

#include "common/error.h"
#include "common/hash.h"
#include "common/log.h"
#include "common/text.h"
#include "project/settings.h"
#include "value/json.h"
#include "value/operations.h"
#include "value/python/python_library.h"
#include "value/yaml.h"

namespace drumlin {
namespace {

constexpr std::string_view secret_prefix = "DBT_ENV_SECRET";

/// Returns the result of `convert`, or `fallback` if it throws an Error.
Value convert_or_default(const std::function<Value()>& convert, const Value& fallback) {
  try {
    return convert();
  } catch (const Error&) {
    return get_value_or(fallback, Value::make_none());
  }
}

Value call_base_env_var_function(const Arguments& arguments) {
  return read_env_var(arguments, SecretAccess::Denied);
}

Value call_fromjson_function(const Arguments& arguments) {
  const auto [value, fallback] = arguments.bind_parameters("fromjson", {"string", "default"}, 1);
  const std::string& text = value.as_string();
  return convert_or_default([&] { return parse_json(text); }, fallback);
}

Value call_fromyaml_function(const Arguments& arguments) {
  const auto [text, fallback] = arguments.bind_parameters("fromyaml", {"value", "default"}, 1);
  return convert_or_default([&] { return YamlDocument(text.as_string(), "").get_root(); },
                            fallback);
}

Value call_tojson_function(const Arguments& arguments) {
  const auto [value, fallback, sort] =
      arguments.bind_parameters("tojson", {"value", "default", "sort_keys"}, 1);
  return to_json(value, {.sort_keys = sort.is_truthy()});
}

Value call_toyaml_function(const Arguments& arguments) {
  const auto [value, fallback, sort] =
      arguments.bind_parameters("toyaml", {"value", "default", "sort_keys"}, 1);
  return convert_or_default([&] { return to_yaml(value, sort.is_truthy()); }, fallback);
}

Value call_set_strict_function(const Arguments& arguments) {
  return make_set(to_list(arguments.bind_parameters("set_strict", {"value"})[0]));
}

Value call_set_function(const Arguments& arguments) {
  const auto [value, fallback] = arguments.bind_parameters("set", {"value", "default"}, 1);
  return convert_or_default([&] { return make_set(to_list(value)); }, fallback);
}

Value call_zip_strict_function(const Arguments& arguments) {
  std::vector<Cursor> cursors;
  cursors.reserve(arguments.positional.size());
  for (const Value& sequence : arguments.positional) {
    cursors.push_back(make_cursor(sequence));
  }
  return make_iterator("zip", [cursors = std::move(cursors)]() -> std::optional<Value> {
    List row;
    for (const Cursor& cursor : cursors) {
      std::optional<Value> item = cursor();
      if (!item) {
        return std::nullopt;
      }
      row.push_back(std::move(*item));
    }
    return row.empty() ? std::nullopt : std::optional(Value::make_tuple(std::move(row)));
  });
}

Value call_zip_function(const Arguments& arguments) {
  const auto [fallback] =
      Arguments{.named = arguments.named}.bind_parameters("zip", {"default"}, 0);
  return convert_or_default([&] { return call_zip_strict_function(arguments); }, fallback);
}

void emit_message(Level level, std::string_view name, const Value& message) {
  std::string text = mask_secrets(message.to_str());
  std::string data;
  append_json(data, Dict{{"msg", text}});
  emit_event({.level = level, .name = name, .message = std::move(text), .data = std::move(data)});
}

Value log_message(const Arguments& arguments) {
  const auto [message, info] = arguments.bind_parameters("log", {"msg", "info"}, 1);
  if (info.is_truthy()) {
    emit_message(Level::Info, "JinjaLogInfo", message);
  } else {
    emit_message(Level::Debug, "JinjaLogDebug", message);
  }
  return "";
}

Value make_print_function(const Invocation& invocation) {
  const bool is_enabled = get_value_or(invocation.arguments.get_value("print"), true).is_truthy();
  return make_function([is_enabled](const Arguments& arguments) -> Value {
    const auto [message] = arguments.bind_parameters("print", {"msg"});
    if (is_enabled) {
      emit_message(Level::Info, "PrintEvent", message);
    }
    return "";
  });
}

Value call_local_md5_function(const Arguments& arguments) {
  return compute_md5_hex(arguments.bind_parameters("local_md5", {"value"})[0].as_string());
}

/// Returns, for each key of `dict_a`, the items that `dict_b` lacks. The comparison ignores case.
Value call_diff_of_two_dicts_function(const Arguments& arguments) {
  const auto [left, right] = arguments.bind_parameters("diff_of_two_dicts", {"dict_a", "dict_b"});
  StringMap<std::vector<std::string>> present;
  for (const auto& [key, items] : to_dict(right)) {
    std::vector<std::string>& folded = present[to_lower(key.to_str())];
    for (const Value& item : to_list(items)) {
      folded.push_back(to_lower(item.to_str()));
    }
  }
  Dict difference;
  for (const auto& [key, items] : to_dict(left)) {
    const auto other = present.find(to_lower(key.to_str()));
    if (other == present.end()) {
      difference.set_value(key, items);
      continue;
    }
    List missing = to_list(items);
    std::erase_if(missing, [&](const Value& item) {
      return std::ranges::contains(other->second, to_lower(item.to_str()));
    });
    if (!missing.empty()) {
      difference.set_value(key, std::move(missing));
    }
  }
  return difference;
}

Value make_modules_object() {
  Dict entries;
  for (const char* name : {"pytz", "datetime", "re", "itertools"}) {
    entries.set_value(name, get_python_module(name));
  }
  return entries;
}

Value make_flags_object(const Invocation& invocation) {
  Dict entries;
  for (const char* name :
       {"WARN_ERROR", "FAIL_FAST", "DEBUG", "QUIET", "NO_PRINT", "TARGET_PATH"}) {
    entries.set_value(name, Value::make_none());
  }
  for (const auto& [name, value] : invocation.arguments) {
    entries.set_value(to_upper(name.to_str()), value.make_deep_copy());
  }
  entries.update_entries({{"WHICH", invocation.command},
                          {"FULL_REFRESH", invocation.full_refresh},
                          {"STORE_FAILURES", invocation.store_failures},
                          {"EMPTY", invocation.empty}});
  return make_record("Namespace", std::move(entries));
}

std::string get_thread_name() {
  static std::atomic<int> threads = 0;
  thread_local const int number = ++threads;
  return fmt::format("Thread-{} (worker)", number);
}

const Dict& get_static_globals() {
  static const Dict entries = {
      {"env_var", make_function(call_base_env_var_function)},
      {"fromjson", make_function(call_fromjson_function)},
      {"tojson", make_function(call_tojson_function)},
      {"fromyaml", make_function(call_fromyaml_function)},
      {"toyaml", make_function(call_toyaml_function)},
      {"set", make_function(call_set_function)},
      {"set_strict", make_function(call_set_strict_function)},
      {"zip", make_function(call_zip_function)},
      {"zip_strict", make_function(call_zip_strict_function)},
      {"log", make_function(log_message)},
      {"local_md5", make_function(call_local_md5_function)},
      {"diff_of_two_dicts", make_function(call_diff_of_two_dicts_function)},
      {"dbt_version", dbt_version},
      // OpenTelemetry's ids for "no active span".
      {"otel_trace_id",
       make_function([](const Arguments&) { return Value(std::string(32, '0')); })},
      {"otel_span_id", make_function([](const Arguments&) { return Value(std::string(16, '0')); })},
  };
  return entries;
}

}  // namespace

Value read_env_var(const Arguments& arguments, SecretAccess secrets) {
  const auto [variable, fallback] = arguments.bind_parameters("env_var", {"var", "default"}, 1);
  const std::string& name = variable.as_string();
  if (name.starts_with(secret_prefix) && secrets == SecretAccess::Denied) {
    throw Error(fmt::format("Secret env vars are allowed only in profiles.yml or packages.yml. "
                            "Found '{}' referenced elsewhere.",
                            name))
        .with_kind(ErrorKind::Parsing);
  }
  if (const char* value = std::getenv(name.c_str())) {
    return value;
  }
  if (!fallback.has_value()) {
    throw Error(fmt::format("Env var required but not provided: '{}'", name))
        .with_hint(fmt::format("set it, or give a default: env_var('{}', 'value')", name))
        .with_kind(ErrorKind::Parsing)
        .with_code(ErrorCode::MissingEnvironmentVariable);
  }
  return fallback;
}

Value resolve_base_global(const Invocation& invocation, std::string_view name) {
  if (name == "modules") {
    return make_modules_object();
  }
  if (name == "flags") {
    return make_flags_object(invocation);
  }
  if (name == "print") {
    return make_print_function(invocation);
  }
  if (name == "run_started_at") {
    return make_datetime(invocation.started_at, true);
  }
  if (name == "invocation_id") {
    return invocation.id;
  }
  if (name == "thread_id") {
    return get_thread_name();
  }
  return get_static_globals().get_value(name);
}

}  // namespace drumlin

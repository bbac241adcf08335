#include "project/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "common/files.h"
#include "project/project.h"
#include "value/operations.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

class SettingsRenderer {
 public:
  SettingsRenderer(const YamlDocument& document, Globals& globals, const KeyFilter& skip)
      : document_(document), globals_(globals), skip_(skip) {}

  /// Returns nullopt if rendering does not change `part`.
  std::optional<Value> render_value(const Value& part) {
    if (part.is_string()) {
      // Rendering also removes one trailing newline, such as that of a block scalar.
      const std::string& text = part.as_string();
      return has_template_syntax(text) || text.ends_with('\n') ? std::optional(render_text(part))
                                                               : std::nullopt;
    }
    if (part.is_list()) {
      return render_list(part.as_list());
    }
    if (part.is_dict()) {
      return render_dict(part.as_dict());
    }
    if (part.is_object() && to_instant(part)) {
      return call_method(part, "isoformat", {});
    }
    return std::nullopt;
  }

 private:
  Value render_text(const Value& text) {
    const Location location = document_.locate_value(text);
    const auto source =
        std::make_shared<const Source>(location.file, text.as_string(), std::max(location.line, 1));
    Value value = Template(source).render_native_value(globals_);
    return value.is_undefined() ? Value("") : value;
  }

  std::optional<Value> render_child(std::string_view key, const Value& part) {
    path_.push_back(key);
    std::optional<Value> result = skip_ && skip_(path_) ? std::nullopt : render_value(part);
    path_.pop_back();
    return result;
  }

  std::optional<Value> render_list(const List& items) {
    std::optional<Value> copy;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (std::optional<Value> item = render_child("", items[i])) {
        if (!copy) {
          copy = items;
        }
        copy->as_list()[i] = std::move(*item);
      }
    }
    return copy;
  }

  std::optional<Value> render_dict(const Dict& entries) {
    std::optional<Value> copy;
    for (const auto& [key, part] : entries) {
      const std::string_view name = key.is_string() ? key.as_string() : std::string_view("?");
      if (std::optional<Value> value = render_child(name, part)) {
        if (!copy) {
          copy = entries;
        }
        copy->as_dict().set_value(key, std::move(*value));
      }
    }
    return copy;
  }

  const YamlDocument& document_;
  Globals& globals_;
  const KeyFilter& skip_;
  std::vector<std::string_view> path_;
};

/// dbt trims every YAML file except profiles.yml, so the first key may be indented and a final
/// block scalar has no trailing newline. Leading newlines are kept to preserve line numbers.
std::string strip_yaml_text(std::string_view text) {
  const std::string_view trimmed = trim_whitespace(text);
  const auto lines = std::ranges::count(text.substr(0, text.find(trimmed)), '\n');
  return std::string(static_cast<std::size_t>(lines), '\n').append(trimmed);
}

}  // namespace

SettingsGlobals::SettingsGlobals(const Invocation& invocation, SecretAccess secrets)
    : invocation_(invocation), secrets_(secrets) {}

SettingsGlobals::SettingsGlobals(const Project& project, std::string_view package)
    : invocation_(project.invocation), project_(&project), package_(package) {}

Value SettingsGlobals::lookup_name(std::string_view name) {
  if (defined_.contains(name)) {
    return defined_.get_value(name);
  }
  if (name == "var") {
    return make_function(
        [this](const Arguments& arguments) { return call_var_function(arguments); });
  }
  if (name == "env_var") {
    return make_function([this](const Arguments& call) { return read_env_var(call, secrets_); });
  }
  if (project_ != nullptr && name == "target") {
    return Value(project_->target.visible).make_deep_copy();
  }
  if (project_ != nullptr && name == "project_name") {
    return project_->get_root_package().name;
  }
  return resolve_base_global(invocation_, name);
}

Value SettingsGlobals::call_var_function(const Arguments& arguments) {
  const auto [key, fallback] = arguments.bind_parameters("var", {"var_name", "default"}, 1);
  const std::string& name = key.as_string();
  const Value& configured = project_ != nullptr ? project_->get_variable(package_, name)
                                                : invocation_.vars.get_value(name);
  for (const Value* value : {&configured, &fallback_vars.get_value(name), &fallback}) {
    if (!value->is_undefined()) {
      return value->make_deep_copy();
    }
  }
  if (is_lenient) {
    return Value::make_none();
  }
  throw Error(fmt::format("Required var '{}' not found", name))
      .with_hint(project_ != nullptr
                     ? "set it under `vars` in dbt_project.yml or with --vars, or give a default"
                     : "this file cannot see the `vars` of dbt_project.yml: pass it with --vars, "
                       "or give a default")
      .with_kind(ErrorKind::Compilation);
}

Value render_settings(const Value& part, const YamlDocument& document, Globals& globals,
                      const KeyFilter& skip) {
  return SettingsRenderer(document, globals, skip).render_value(part).value_or(part);
}

YamlDocument read_mapping_file(const std::filesystem::path& file, const std::string& display_path) {
  const std::string text = read_text_file(file);
  YamlDocument document(file.filename() == "profiles.yml" ? text : strip_yaml_text(text),
                        display_path);
  if (document.get_root().is_truthy() && !document.get_root().is_dict()) {
    throw Error({display_path, 1}, fmt::format("the file must contain `key: value` pairs, not a {}",
                                               document.get_root().get_type_name()));
  }
  return document;
}

const Dict& get_dict_entries(const Value& value) {
  static const Dict empty;
  return value.is_dict() ? value.as_dict() : empty;
}

const List& get_list_items(const Value& value) {
  static const List empty;
  return value.is_list() ? value.as_list() : empty;
}

Value get_value_or(const Value& value, Value fallback) {
  if (value.has_value()) {
    return value;
  }
  return fallback;
}

Quoting apply_quoting_setting(Quoting defaults, const Value& quoting) {
  for (const auto& [key, part] :
       {std::pair("database", &defaults.database), std::pair("schema", &defaults.schema),
        std::pair("identifier", &defaults.identifier)}) {
    const Value& configured = quoting[key];
    if (configured.has_value() && !configured.is_bool()) {
      throw Error(
          fmt::format("quoting.{} must be true or false, not {}", key, configured.to_repr()));
    }
    *part = get_value_or(configured, *part).is_truthy();
  }
  return defaults;
}

std::string format_suggestion(std::string_view word, std::span<const std::string> candidates) {
  const std::optional<std::string> match = find_closest_match(word, candidates);
  return match ? fmt::format("did you mean '{}'?", *match) : "";
}

std::string format_suggestion_or_choices(std::string_view word,
                                         std::span<const std::string> candidates) {
  const std::string suggestion = format_suggestion(word, candidates);
  return suggestion.empty() && !candidates.empty()
             ? "choose from: " + join_strings(candidates, ", ")
             : suggestion;
}

}  // namespace drumlin

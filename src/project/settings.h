#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "jinja/template.h"
#include "project/base_globals.h"
#include "sql/relation.h"
#include "value/yaml.h"

// Renders the templates inside YAML files.
namespace drumlin {

struct Project;

/// The globals of a template that may use only Jinja's built-in names.
class NoGlobals final : public Globals {
 public:
  Value lookup_name(std::string_view /*name*/) override { return {}; }
};

/// The globals of a YAML file's templates: those of `resolve_base_global`, and `var`.
class SettingsGlobals : public Globals {
 public:
  /// With this constructor, `var` resolves only `--vars` and `fallback_vars`.
  explicit SettingsGlobals(const Invocation& invocation,
                           SecretAccess secrets = SecretAccess::Denied);
  /// For a properties file: with `target`, `project_name` and the variables of `package`.
  SettingsGlobals(const Project& project, std::string_view package);

  Value lookup_name(std::string_view name) override;
  bool allows_undefined() const override { return is_lenient; }
  void define_global(std::string_view name, Value value) {
    defined_.set_value(name, std::move(value));
  }

  Dict fallback_vars;
  /// If true, undefined names, such as `target` before the profile is read, render as empty
  /// strings.
  bool is_lenient = false;

 private:
  Value call_var_function(const Arguments& arguments);

  const Invocation& invocation_;
  const Project* project_ = nullptr;
  std::string_view package_;
  SecretAccess secrets_ = SecretAccess::Denied;
  Dict defined_;
};

/// The path of keys from a document's root to a value. A list item has an empty key.
using KeyPath = std::span<const std::string_view>;
using KeyFilter = std::function<bool(KeyPath)>;

/// Renders every string in `part` of `document`, except under the key paths for which `skip`
/// returns true, and converts dates to strings. Unchanged values are shared with `document`.
Value render_settings(const Value& part, const YamlDocument& document, Globals& globals,
                      const KeyFilter& skip = {});

/// Reads a YAML file that is empty or contains a mapping. Errors refer to it as `display_path`.
YamlDocument read_mapping_file(const std::filesystem::path& file, const std::string& display_path);

/// Returns the entries of `value`, or an empty dict if it is not a dict.
const Dict& get_dict_entries(const Value& value);
/// Returns the items of `value`, or an empty list if it is not a list.
const List& get_list_items(const Value& value);
/// Returns `value`, or `fallback` if `value` is undefined or none.
Value get_value_or(const Value& value, Value fallback);

/// Returns `defaults`, overridden by the keys that `quoting` sets.
Quoting apply_quoting_setting(Quoting defaults, const Value& quoting);

/// Returns `did you mean 'x'?`, or an empty string if no candidate is close to `word`.
std::string format_suggestion(std::string_view word, std::span<const std::string> candidates);
/// Like `format_suggestion`, but lists all `candidates` if none is close.
std::string format_suggestion_or_choices(std::string_view word,
                                         std::span<const std::string> candidates);

}  // namespace drumlin

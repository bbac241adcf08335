#include "parser/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/parallel.h"
#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 14> sections = {
    "models",     "seeds",           "snapshots",     "sources", "macros",
    "data_tests", "analyses",        "exposures",     "groups",  "functions",
    "unit_tests", "semantic_models", "saved_queries", "metrics"};

/// The properties whose nested keys are user-defined names, such as column or variable names.
constexpr std::array<std::string_view, 5> user_keyed_mappings = {"meta", "rows", "column_types",
                                                                 "grants", "overrides"};

/// Rendering is deferred for descriptions (which need `doc`), tests and hooks (which need their
/// node) and filters (which need the semantic layer).
bool is_rendered_later(std::string_view section, KeyPath path) {
  const std::string_view key = path.back();
  if (path.size() > 2 && path.front() == "tables") {
    path = path.subspan(2);
  }
  if (std::ranges::find_first_of(path, user_keyed_mappings) != path.end()) {
    // dbt matches `description` by depth alone, which also matches these user-defined keys.
    return key == "description" && section != "unit_tests" &&
           (path.size() == 2 || path.size() == 5);
  }
  if (key == "filter" || key == "where") {
    return section == "metrics" || section == "saved_queries" || path.front() == "metrics";
  }
  return key == "description" || key == "tests" || key == "data_tests" ||
         key == "loaded_at_query" || key == "pre_hook" || key == "post_hook" || key == "pre-hook" ||
         key == "post-hook";
}

/// Warns about each key of `part` that has no effect and is a likely misspelling of a known key.
void warn_about_misspelled_keys(const PropertiesEntry& entry, const Value& part,
                                DiagnosticCollector& diagnostics) {
  static const std::vector<std::string> keys = {"description", "columns",     "config",
                                                "data_tests",  "constraints", "data_type",
                                                "identifier",  "freshness"};
  for (const auto& [key, value] : get_dict_entries(part)) {
    if (key == "columns" || key == "tables") {
      for (const Value& item : get_list_items(value)) {
        warn_about_misspelled_keys(entry, item, diagnostics);
      }
    } else if (key.is_string() && key.as_string().size() > std::string_view("tests").size() &&
               !std::ranges::contains(keys, key.as_string()) && key != "contract") {
      if (const std::string suggestion = format_suggestion(key.as_string(), keys);
          !suggestion.empty()) {
        diagnostics.add_advisory(
            entry.locate_value(key),
            fmt::format("The key {} has no effect; {}", key.to_repr(), suggestion));
      }
    }
  }
}

PropertiesEntry read_entry(const PropertiesFile& file, std::string_view section,
                           const Value& unrendered, Globals& globals) {
  const YamlDocument& document = *file.document;
  PropertiesEntry entry{.owner = &file,
                        .section = section,
                        .location = document.locate_value(unrendered),
                        .unrendered = unrendered};
  if (!unrendered["name"].has_value()) {
    throw Error(entry.location,
                fmt::format("each entry of `{}` must be a mapping with a `name`", section));
  }
  entry.data = render_settings(unrendered, document, globals,
                               [&](KeyPath path) { return is_rendered_later(section, path); });
  entry.name = entry["name"].to_str();
  return entry;
}

void read_file_entries(const Project& project, PropertiesFile& file,
                       DiagnosticCollector& diagnostics) {
  const YamlDocument& document = file.document.emplace(
      read_mapping_file(file.file.get_absolute_path(), file.file.get_display_path()));
  SettingsGlobals globals(project, file.file.package->name);
  for (const std::string_view section : sections) {
    const Value& items = document.get_root()[section];
    if (items.has_value() && !items.is_list()) {
      throw Error(document.locate_value(items), fmt::format("`{}` must be a list", section))
          .with_hint("start each entry with `- name:`");
    }
    for (const Value& item : get_list_items(items)) {
      diagnostics.capture_errors(document.locate_value(item), [&] {
        const PropertiesEntry& entry =
            file.entries.emplace_back(read_entry(file, section, item, globals));
        if (file.file.package->prefix.empty()) {
          warn_about_misspelled_keys(entry, item, diagnostics);
        }
      });
    }
  }
}

const Value& get_checked_collection(const PropertiesEntry& entry, const Value& part,
                                    std::string_view key, bool expects_list) {
  const Value& value = part[key];
  if (value.has_value() && !(expects_list ? value.is_list() : value.is_dict())) {
    throw Error(entry.locate_value(value),
                fmt::format("`{}` of '{}' must be a {}, not {}", key, entry.name,
                            expects_list ? "list" : "mapping", value.to_repr()));
  }
  return value;
}

}  // namespace

const ProjectFile& PropertiesEntry::get_file() const { return owner->file; }

Location PropertiesEntry::locate_value(const Value& part) const {
  Location value_location = owner->document->locate_value(part);
  return value_location.line > 0 ? value_location : location;
}

const List& PropertiesEntry::get_list(const Value& part, std::string_view key) const {
  return get_list_items(get_checked_collection(*this, part, key, true));
}

const Dict& PropertiesEntry::get_mapping(const Value& part, std::string_view key) const {
  return get_dict_entries(get_checked_collection(*this, part, key, false));
}

const List& PropertiesEntry::get_named_items(const Value& part, std::string_view key) const {
  const List& items = get_list(part, key);
  for (const Value& item : items) {
    if (!item["name"].has_value()) {
      throw Error(locate_value(item),
                  fmt::format("each entry of `{}` must be a mapping with a `name`", key));
    }
  }
  return items;
}

const List& PropertiesEntry::get_tests(const Value& part) const {
  if (part["tests"].is_truthy() && !part["data_tests"].is_undefined()) {
    throw Error(locate_value(part["tests"]), "cannot have both 'tests' and 'data_tests' defined")
        .with_hint("move them all under `data_tests`");
  }
  return get_list(part, part["tests"].is_truthy() ? "tests" : "data_tests");
}

Properties::Properties(const Project& project, const std::vector<ProjectFile>& files,
                       DiagnosticCollector& diagnostics)
    : files_(files.size()) {
  run_in_parallel(files.size(), [&](std::size_t i) {
    files_[i].file = files[i];
    diagnostics.capture_errors({files[i].get_display_path()},
                               [&] { read_file_entries(project, files_[i], diagnostics); });
  });
}

std::vector<const PropertiesEntry*> Properties::get_section_entries(std::string_view name) const {
  std::vector<const PropertiesEntry*> entries;
  for (const PropertiesFile& file : files_) {
    for (const PropertiesEntry& entry : file.entries) {
      if (entry.section == name) {
        entries.push_back(&entry);
      }
    }
  }
  return entries;
}

}  // namespace drumlin

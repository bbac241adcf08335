#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/diagnostic_collector.h"
#include "project/project_files.h"
#include "value/yaml.h"

namespace drumlin {

struct PropertiesFile;

/// One item of a section of a properties file: a model, a source, an exposure...
struct PropertiesEntry {
  const PropertiesFile* owner = nullptr;
  std::string_view section;
  std::string name;
  Location location;
  Value data;  ///< Rendered, except for descriptions, tests, hooks and filters.
  Value unrendered;

  const Value& operator[](std::string_view key) const { return data[key]; }
  const ProjectFile& get_file() const;
  const std::string& get_package() const { return get_file().package->name; }
  /// Returns the location of the string, list or dict `part`, or that of the entry if it is
  /// unknown.
  Location locate_value(const Value& part) const;

  /// Return the list or mapping `part[key]`, which is empty if absent. Throw an Error for another
  /// type.
  const List& get_list(const Value& part, std::string_view key) const;
  const Dict& get_mapping(const Value& part, std::string_view key) const;
  /// Returns the list `part[key]`. Throws an Error unless each item is a mapping with a `name`.
  const List& get_named_items(const Value& part, std::string_view key) const;
  /// Returns the list under `data_tests`, or under its legacy name `tests`.
  const List& get_tests(const Value& part) const;
};

struct PropertiesFile {
  ProjectFile file;
  std::optional<YamlDocument> document;
  std::vector<PropertiesEntry> entries;
};

/// The entries of all properties files, in the order of their files.
class Properties {
 public:
  Properties(const Project& project, const std::vector<ProjectFile>& files,
             DiagnosticCollector& diagnostics);
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;

  std::vector<const PropertiesEntry*> get_section_entries(std::string_view name) const;

 private:
  std::vector<PropertiesFile> files_;
};

}  // namespace drumlin

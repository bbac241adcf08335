#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "value/value.h"

namespace drumlin {

/// A node or macro of a saved manifest, which must outlive it. Fields are parsed on access.
class SavedEntry {
 public:
  /// Undefined if absent.
  Value get_field(std::string_view key) const;

 private:
  friend class SavedManifest;

  std::string_view path_;
  std::vector<std::pair<std::string_view, std::string_view>> members_;
};

/// The manifest.json of an earlier run, by drumlin or by dbt. Thread-safe.
class SavedManifest {
 public:
  /// The JSON text of each entry, by unique id.
  using Entries = std::unordered_map<std::string, std::string_view>;

  /// Throws an Error if the file is missing or malformed, or has an unsupported schema version.
  explicit SavedManifest(const std::filesystem::path& state_directory);
  SavedManifest(const SavedManifest&) = delete;
  SavedManifest& operator=(const SavedManifest&) = delete;

  /// The enabled nodes of every type.
  const Entries& get_nodes() const { return nodes_; }
  const Entries& get_macros() const { return macros_; }

  SavedEntry parse_entry(std::string_view json) const;
  std::optional<SavedEntry> find_entry(const Entries& entries, const std::string& unique_id) const;

 private:
  void index_entries(std::size_t length);

  std::string path_;
  std::string text_;
  Entries nodes_;
  Entries macros_;
};

/// Returns the path of the artifact `name` in `state_directory`. Throws an Error if it is missing.
std::filesystem::path get_saved_artifact_path(const std::filesystem::path& state_directory,
                                              std::string_view name);

}  // namespace drumlin

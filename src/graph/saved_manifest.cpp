#include "graph/saved_manifest.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "common/error.h"
#include "common/files.h"
#include "project/manifest_sections.h"
#include "value/json.h"

namespace drumlin {
namespace {

namespace json = simdjson::ondemand;

/// `text` must be followed in memory by simdjson's padding.
simdjson::padded_string_view to_padded_view(std::string_view text) {
  return simdjson::padded_string_view(text, text.size() + simdjson::SIMDJSON_PADDING);
}

Error make_unreadable_manifest_error(const std::string& path, std::string_view cause) {
  return Error(Location{path}, fmt::format("cannot read the saved manifest: {}", cause))
      .with_hint("save the state again, from a run that finished");
}

void check_schema_version(const std::string& path, const Value& metadata) {
  const Value& schema = metadata["dbt_schema_version"];
  if (!schema.is_string()) {
    throw make_unreadable_manifest_error(path, "it has no metadata.dbt_schema_version");
  }
  for (const int version : {8, 9, 10, 11, 12}) {
    if (schema.as_string().ends_with(fmt::format("/manifest/v{}.json", version))) {
      return;
    }
  }
  throw Error(Location{path}, fmt::format("the saved manifest has the schema {}, and only "
                                          "versions 8 to 12 can be compared",
                                          schema.as_string()))
      .with_hint("save the state again with drumlin, or with dbt Core 1.4 or later");
}

}  // namespace

std::filesystem::path get_saved_artifact_path(const std::filesystem::path& state_directory,
                                              std::string_view name) {
  std::filesystem::path path = state_directory / name;
  std::error_code ignored_error;
  if (!std::filesystem::is_regular_file(path, ignored_error)) {
    throw Error(fmt::format("there is no {} to compare with in {}", name, state_directory.string()))
        .with_hint("--state must name the target directory of an earlier run, or a copy of it");
  }
  return path;
}

Value SavedEntry::get_field(std::string_view key) const {
  for (const auto& [name, text] : members_) {
    if (name == key) {
      return parse_json(text, path_);
    }
  }
  return {};
}

SavedManifest::SavedManifest(const std::filesystem::path& state_directory)
    : path_(get_saved_artifact_path(state_directory, "manifest.json").string()),
      text_(read_text_file(path_)) {
  const std::size_t length = text_.size();
  text_.append(simdjson::SIMDJSON_PADDING, ' ');
  try {
    index_entries(length);
  } catch (const simdjson::simdjson_error& error) {
    throw make_unreadable_manifest_error(path_, error.what());
  }
}

void SavedManifest::index_entries(std::size_t length) {
  json::parser parser;
  json::document document =
      parser.iterate(to_padded_view(std::string_view(text_).substr(0, length)));
  Value metadata;
  for (json::field section : document.get_object()) {
    const std::string_view name = section.escaped_key();
    if (name == "metadata") {
      metadata = parse_json(section.value().raw_json(), path_);
    } else if (name == "macros" || std::ranges::contains(node_sections, name)) {
      Entries& entries = name == "macros" ? macros_ : nodes_;
      for (json::field entry : section.value().get_object()) {
        const std::string_view id = entry.unescaped_key();
        entries.emplace(id, entry.value().raw_json());
      }
    }
  }
  check_schema_version(path_, metadata);
}

SavedEntry SavedManifest::parse_entry(std::string_view json) const {
  thread_local json::parser parser;
  SavedEntry entry;
  entry.path_ = path_;
  entry.members_.reserve(48);
  try {
    json::document document = parser.iterate(to_padded_view(json));
    for (json::field member : document.get_object()) {
      const std::string_view key = member.escaped_key();
      entry.members_.emplace_back(key, member.value().raw_json());
    }
  } catch (const simdjson::simdjson_error& error) {
    throw make_unreadable_manifest_error(path_, error.what());
  }
  return entry;
}

std::optional<SavedEntry> SavedManifest::find_entry(const Entries& entries,
                                                    const std::string& unique_id) const {
  const auto found = entries.find(unique_id);
  return found == entries.end() ? std::nullopt : std::optional(parse_entry(found->second));
}

}  // namespace drumlin

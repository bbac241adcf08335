#include "parser/patch_matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::pair<std::string_view, ResourceType>, 6> sections = {{
    {"models", ResourceType::Model},
    {"seeds", ResourceType::Seed},
    {"snapshots", ResourceType::Snapshot},
    {"analyses", ResourceType::Analysis},
    {"data_tests", ResourceType::Test},
    {"functions", ResourceType::Function},
}};

bool is_older_version(const Value& left, const Value& right) {
  const std::string first = left["v"].to_str();
  const std::string second = right["v"].to_str();
  char* first_end = nullptr;
  char* second_end = nullptr;
  const bool is_smaller =
      std::strtod(first.c_str(), &first_end) < std::strtod(second.c_str(), &second_end);
  return *first_end == '\0' && *second_end == '\0' ? is_smaller : first < second;
}

Value resolve_latest_version(const PropertiesEntry& entry, const List& versions) {
  std::vector<std::string> names;
  for (const Value& version : versions) {
    if (!version["v"].has_value() || std::ranges::contains(names, version["v"].to_str())) {
      throw Error(entry.locate_value(version),
                  fmt::format("each version of model '{}' needs a unique `v`", entry.name));
    }
    names.push_back(version["v"].to_str());
  }
  const Value& latest = entry["latest_version"];
  if (latest.has_value() && !std::ranges::contains(names, latest.to_str())) {
    throw Error(entry.location,
                fmt::format("latest_version: {} is not one of model '{}' versions: {}",
                            latest.to_str(), entry.name, join_strings(names, ", ")));
  }
  return latest.has_value() ? latest : std::ranges::max(versions, is_older_version)["v"];
}

class PatchMatcher {
 public:
  PatchMatcher(const ParseScope& scope, std::deque<UnpatchedNode>& unpatched_nodes)
      : scope_(scope), unpatched_nodes_(unpatched_nodes) {
    matches.by_node_index.resize(unpatched_nodes.size());
    for (std::size_t i = 0; i < unpatched_nodes.size(); ++i) {
      by_name_[unpatched_nodes[i].node.name].push_back(i);
    }
  }

  void match_entry(const PropertiesEntry& entry, ResourceType type) {
    const List& versions = entry.get_list(entry.data, "versions");
    if (versions.empty() || type != ResourceType::Model) {
      attach_patch({.entry = &entry}, find_candidates(entry, entry.name, type), entry.name, type);
      return;
    }
    const Value latest = resolve_latest_version(entry, versions);
    for (const Value& version : versions) {
      match_version(entry, version, latest);
    }
  }

  PatchMatches matches;

 private:
  using Indexes = std::vector<std::size_t>;

  void match_version(const PropertiesEntry& entry, const Value& version, const Value& latest) {
    const std::string label = "v" + version["v"].to_str();
    const std::string name = get_value_or(version["defined_in"], entry.name + "_" + label).to_str();
    Indexes found = find_candidates(entry, name, ResourceType::Model);
    if (found.empty() && version["v"].to_str() == latest.to_str()) {
      found = find_candidates(entry, entry.name, ResourceType::Model);
    }
    attach_patch({.entry = &entry, .version = version}, found, name, ResourceType::Model);
    for (const std::size_t i : found) {
      Node& node = unpatched_nodes_[i].node;
      node.name = entry.name;
      node.unique_id = fmt::format("model.{}.{}.{}", node.package, entry.name, label);
      node.fqn.back() = entry.name;
      node.fqn.push_back(label);
      node.version = version["v"];
      node.latest_version = latest;
    }
  }

  bool is_enabled(UnpatchedNode& unpatched) const {
    scope_.diagnostics.capture_errors(unpatched.node.location, [&] {
      scope_.configs.configure_node(unpatched.node, unpatched.inline_config);
    });
    return unpatched.node.config.get_flag("enabled");
  }

  /// Returns the indexes of the nodes with `name` and `type`. Prefers enabled nodes and, among
  /// those, nodes in the package of `entry`.
  Indexes find_candidates(const PropertiesEntry& entry, const std::string& name,
                          ResourceType type) {
    const auto named = by_name_.find(name);
    Indexes found = named == by_name_.end() ? Indexes() : named->second;
    std::erase_if(found, [&](std::size_t i) { return unpatched_nodes_[i].node.type != type; });
    const auto prefer = [&](const auto& predicate) {
      if (found.size() > 1 && std::ranges::any_of(found, predicate)) {
        std::erase_if(found, std::not_fn(predicate));
      }
    };
    const auto is_same_package = [&](std::size_t i) {
      return unpatched_nodes_[i].node.package == entry.get_package();
    };
    prefer([&](std::size_t i) { return is_enabled(unpatched_nodes_[i]); });
    prefer(is_same_package);
    return found;
  }

  void attach_patch(Patch patch, const Indexes& found, const std::string& name, ResourceType type) {
    Patch& added = matches.patches.emplace_back(std::move(patch));
    const PropertiesEntry& entry = *added.entry;
    if (found.empty()) {
      warn_about_unmatched_entry(entry, name, type);
    }
    for (const std::size_t i : found) {
      if (const Patch* other = matches.by_node_index[i]) {
        const Location first = other->entry->location;
        matches.patches.pop_back();
        throw Error(entry.location,
                    fmt::format("found two schema.yml entries for the same resource "
                                "named {}; the other is at {}",
                                name, first.to_string()))
            .with_hint("keep only one of the entries")
            .with_kind(ErrorKind::Compilation);
      }
    }
    for (const std::size_t i : found) {
      matches.by_node_index[i] = &added;
      added.node = &unpatched_nodes_[i].node;
    }
  }

  void warn_about_unmatched_entry(const PropertiesEntry& entry, const std::string& name,
                                  ResourceType type) {
    if (const auto named = by_name_.find(name); named != by_name_.end()) {
      const std::string_view kind =
          get_resource_type_name(unpatched_nodes_[named->second.front()].node.type);
      scope_.diagnostics.add_warning(
          "WrongResourceSchemaFile", entry.location,
          fmt::format("'{}' is a {} node, but it is specified in the {} section", name, kind,
                      entry.section));
      return;
    }
    std::vector<std::string> names;
    if (remaining_suggestions_-- > 0) {
      for (const UnpatchedNode& unpatched : unpatched_nodes_) {
        if (unpatched.node.type == type) {
          names.push_back(unpatched.node.name);
        }
      }
    }
    const std::string suggestion = format_suggestion(name, names);
    scope_.diagnostics.add_warning(
        "NoNodeForYamlKey", entry.location,
        fmt::format("Did not find matching node for patch with name '{}' in the "
                    "'{}' section{}{}",
                    name, entry.section, suggestion.empty() ? "" : "; ", suggestion));
  }

  const ParseScope& scope_;
  std::deque<UnpatchedNode>& unpatched_nodes_;
  StringMap<Indexes> by_name_;
  int remaining_suggestions_ = max_suggestion_count;
};

}  // namespace

PatchMatches match_patches(const ParseScope& scope, std::deque<UnpatchedNode>& unpatched_nodes) {
  PatchMatcher matcher(scope, unpatched_nodes);
  for (const auto& [section, type] : sections) {
    for (const PropertiesEntry* entry : scope.properties.get_section_entries(section)) {
      scope.diagnostics.capture_errors(entry->location, [&] { matcher.match_entry(*entry, type); });
    }
  }
  return std::move(matcher.matches);
}

}  // namespace drumlin

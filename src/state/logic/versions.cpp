#include "state/logic/versions.h"

#include "value/json.h"

namespace drumlin {
namespace {

using Hashes = std::map<std::string, std::string>;

Dict to_hash_dict(const Hashes& hashes) {
  Dict entries;
  for (const auto& [name, hash] : hashes) {
    entries.set_value(name, hash);
  }
  return entries;
}

Hashes parse_hashes(const Value& entries) {
  Hashes hashes;
  for (const auto& [name, hash] : entries.as_dict()) {
    hashes[name.to_str()] = hash.to_str();
  }
  return hashes;
}

}  // namespace

std::string LogicVersion::compute_hash() const {
  std::string text = logic.hash;
  for (const auto& [parent, version] : parent_hashes) {
    text += '\n' + parent + '=' + version;
  }
  return compute_short_hash(text);
}

std::string serialize_stored_logic(const StoredLogic& logic) {
  List versions;
  versions.reserve(logic.versions.size());
  for (const LogicVersion& version : logic.versions) {
    versions.emplace_back(Dict{{"model", version.model},
                               {"own", version.logic.hash},
                               {"parts", to_hash_dict(version.logic.parts)},
                               {"reads", to_hash_dict(version.parent_hashes)}});
    if (!version.column_hashes.empty()) {
      versions.back().as_dict().set_value("columns", version.column_hashes);
    }
  }
  std::string text;
  append_json(text, Dict{{"view", logic.is_view_like}, {"versions", std::move(versions)}});
  return text;
}

StoredLogic parse_stored_logic(std::string_view detail) {
  try {
    const Value document = parse_json(detail);
    StoredLogic logic{.is_view_like = document["view"].is_truthy()};
    for (const Value& version : document["versions"].as_list()) {
      logic.versions.push_back(
          {.model = version["model"].to_str(),
           .logic = {.hash = version["own"].to_str(), .parts = parse_hashes(version["parts"])},
           .parent_hashes = parse_hashes(version["reads"]),
           .column_hashes = version["columns"].is_string() ? version["columns"].as_string() : ""});
    }
    return logic;
  } catch (const Error&) {
    return {};
  }
}

std::vector<std::string> find_changed_parts(const ModelLogic& before, const ModelLogic& after) {
  std::vector<std::string> changed;
  std::vector<std::string> added;
  for (const auto& [name, hash] : after.parts) {
    const auto earlier = before.parts.find(name);
    if (earlier == before.parts.end()) {
      added.push_back(name);
    } else if (earlier->second != hash) {
      changed.push_back(name);
    }
  }
  // An added part results from a changed part, unless it replaces another part through dispatch.
  if (changed.empty()) {
    changed = std::move(added);
  }
  return changed.empty() ? std::vector<std::string>{"rendered SQL"} : changed;
}

}  // namespace drumlin

#include "project/manifest.h"

#include <fmt/format.h>

#include <span>

namespace drumlin {
namespace {

// One index contains all kinds of name, so the keys of sources and functions have a prefix that
// cannot occur in a file name.
std::string make_ref_key(std::string_view name, const Value& version) {
  return version.has_value() ? fmt::format("{}/v{}", name, version.to_str()) : std::string(name);
}

std::string make_source_key(std::string_view source, std::string_view table) {
  return fmt::format("/source/{}/{}", source, table);
}

std::string make_function_key(std::string_view name) { return fmt::format("/function/{}", name); }

std::vector<std::string> get_index_keys(const Node& node) {
  switch (node.type) {
    case ResourceType::Model:
    case ResourceType::Seed:
    case ResourceType::Snapshot:
      if (node.version.has_value() && node.version.to_str() == node.latest_version.to_str()) {
        return {make_ref_key(node.name, node.version), node.name};
      }
      return {make_ref_key(node.name, node.version)};
    case ResourceType::Source:
      return {make_source_key(node.source_name, node.name)};
    case ResourceType::Function:
      return {make_function_key(node.name)};
    default:
      return {};
  }
}

using Candidates = std::span<const Node* const>;

Candidates find_candidates(const StringMap<std::vector<const Node*>>& index, std::string_view key) {
  const auto found = index.find(key);
  return found == index.end() ? Candidates() : Candidates(found->second);
}

const Node* find_candidate_in_package(Candidates candidates, std::string_view package) {
  for (const Node* node : candidates) {
    if (node->package == package) {
      return node;
    }
  }
  return nullptr;
}

const Node* select_preferred_candidate(Candidates candidates, std::string_view first,
                                       std::string_view second) {
  for (const std::string_view package : {first, second}) {
    if (const Node* node = find_candidate_in_package(candidates, package)) {
      return node;
    }
  }
  return candidates.empty() ? nullptr : candidates.front();
}

}  // namespace

Node& Manifest::add_node(Node node) {
  if (const Node* other = find_node(node.unique_id)) {
    throw Error(node.location, fmt::format("two resources are named '{}' ({}); the other is at {}",
                                           node.name, node.unique_id, other->location.to_string()))
        .with_hint(node.generic_test ? "remove one of the tests, or give each its own `name`"
                                     : "rename one of them, or disable it")
        .with_kind(ErrorKind::Compilation);
  }
  Node& added = nodes_.emplace_back(std::move(node));
  by_id_.emplace(added.unique_id, &added);
  for (std::string& key : get_index_keys(added)) {
    by_name_[std::move(key)].push_back(&added);
  }
  return added;
}

const Node* Manifest::find_node(std::string_view unique_id) const {
  const auto found = by_id_.find(unique_id);
  return found == by_id_.end() ? nullptr : found->second;
}

const Node* Manifest::find_ref(const RefCall& call, std::string_view from_package) const {
  const Candidates candidates = find_candidates(by_name_, make_ref_key(call.name, call.version));
  if (!call.package.empty()) {
    return find_candidate_in_package(candidates, call.package);
  }
  const Node* node = ref_prefers_own_package
                         ? select_preferred_candidate(candidates, from_package, root_package_)
                         : select_preferred_candidate(candidates, root_package_, from_package);
  if (candidates.size() > 1 && node->package != root_package_ && node->package != from_package) {
    throw Error(call.location,
                fmt::format("ref('{}') is ambiguous: it could be {} or {}", call.name,
                            candidates[0]->unique_id, candidates[1]->unique_id))
        .with_hint(fmt::format("name the package: ref('{}', '{}')", node->package, call.name))
        .with_kind(ErrorKind::Compilation);
  }
  return node;
}

const Node* Manifest::find_source(const SourceCall& call, std::string_view from_package) const {
  return select_preferred_candidate(
      find_candidates(by_name_, make_source_key(call.source, call.table)), root_package_,
      from_package);
}

const Node* Manifest::find_function(const RefCall& call, std::string_view from_package) const {
  const Candidates candidates = find_candidates(by_name_, make_function_key(call.name));
  return call.package.empty() ? select_preferred_candidate(candidates, root_package_, from_package)
                              : find_candidate_in_package(candidates, call.package);
}

}  // namespace drumlin

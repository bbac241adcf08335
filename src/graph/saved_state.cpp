#include "graph/saved_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "adapter/dialect.h"
#include "common/files.h"
#include "common/log.h"
#include "common/parallel.h"
#include "graph/macro_calls.h"
#include "graph/selector_methods.h"
#include "value/json.h"

namespace drumlin {
namespace {

/// Returns the IDs of the changed macros and their transitive callers. Built-in macros are ignored:
/// their text differs between dbt and drumlin, and is not the user's.
std::unordered_set<std::string_view> find_changed_macros(const MacroTable& macros,
                                                         const SavedManifest& saved) {
  std::vector<const MacroEntry*> pending;
  for (const MacroEntry& macro : macros.get_entries()) {
    if (!macro.is_builtin()) {
      const std::optional<SavedEntry> old = saved.find_entry(saved.get_macros(), macro.unique_id);
      if (!old || !is_same_as_saved(trim_whitespace(macro.block.full_text),
                                    trim_whitespace(old->get_field("macro_sql").to_str()))) {
        pending.push_back(&macro);
      }
    }
  }
  std::unordered_set<std::string_view> changed;
  if (pending.empty()) {
    return changed;
  }
  std::unordered_map<const MacroEntry*, std::vector<const MacroEntry*>> callers;
  for (const MacroEntry& macro : macros.get_entries()) {
    for (const MacroEntry* called : find_called_macros(macros, macro)) {
      callers[called].push_back(&macro);
    }
  }
  while (!pending.empty()) {
    const MacroEntry* macro = pending.back();
    pending.pop_back();
    if (changed.insert(macro->unique_id).second) {
      pending.append_range(callers[macro]);
    }
  }
  return changed;
}

void report_breaking_change(const BreakingChange& contract) {
  const std::string message = fmt::format("Breaking change to the contract of model '{}':\n  - {}",
                                          contract.model, join_strings(contract.reasons, "\n  - "));
  if (contract.is_versioned) {
    throw Error(Location{contract.file}, message)
        .with_hint("make only additive changes, or create a new version of the model");
  }
  emit_warning("UnversionedBreakingChange", fmt::format("{} ({})", message, contract.file));
}

List read_results(const std::filesystem::path& directory, std::string_view name) {
  const std::filesystem::path path = get_saved_artifact_path(directory, name);
  const Value artifact = parse_json(read_text_file(path), path.string());
  if (!artifact["results"].is_list()) {
    throw Error(Location{path.string()}, "the file has no list of 'results'");
  }
  return artifact["results"].as_list();
}

/// Returns `max_loaded_at` by unique ID, for the sources whose freshness was measured.
StringMap<Instant> read_latest_load_times(const std::filesystem::path& directory) {
  StringMap<Instant> loads;
  for (const Value& result : read_results(directory, "sources.json")) {
    if (const std::optional<Instant> loaded = parse_instant(result["max_loaded_at"].to_str())) {
      loads.emplace(result["unique_id"].to_str(), *loaded);
    }
  }
  return loads;
}

}  // namespace

std::filesystem::path SavedState::get_state_directory(std::string_view method) const {
  if (!directory_) {
    throw Error(fmt::format("Got a {} selector method, but no comparison artifacts", method))
        .with_hint("pass --state with the target directory of an earlier run");
  }
  return project_.invocation.project_dir / *directory_;
}

NodeSet SavedState::find_nodes_by_id(const std::vector<std::string>& unique_ids) const {
  std::vector<NodeIndex> found;
  for (const std::string& id : unique_ids) {
    if (const Node* node = graph_.get_manifest().find_node(id)) {
      found.push_back(graph_.get_index(*node));
    }
  }
  return to_node_set(std::move(found));
}

void SavedState::compare_manifests() {
  const SavedManifest saved(get_state_directory("state"));
  const auto macros = find_changed_macros(project_.macros, saved);
  const bool enforces_keys = project_.target.adapter->dialect.get_capabilities().enforces_keys;

  std::vector<Changes> changes(graph_.size());
  run_in_parallel(graph_.size(), [&](std::size_t index) {
    const Node& node = graph_.get_node(static_cast<NodeIndex>(index));
    changes[index] = compare_node(node, saved.find_entry(saved.get_nodes(), node.unique_id));
    changes[index].macros = std::ranges::any_of(
        node.depends_on_macros, [&](const std::string& id) { return macros.contains(id); });
    changes[index].any |= changes[index].macros;
  });

  for (const auto& [id, json] : saved.get_nodes()) {
    if (!id.starts_with("model.")) {
      continue;
    }
    const Node* model = graph_.get_manifest().find_node(id);
    if (model == nullptr || changes[graph_.get_index(*model)].contract) {
      BreakingChange contract = find_breaking_change(saved.parse_entry(json), model, enforces_keys);
      if (!contract.reasons.empty()) {
        unreported_breaking_changes_.push_back(std::move(contract));
      }
    }
  }
  std::ranges::sort(unreported_breaking_changes_, {}, &BreakingChange::model);
  changes_ = std::move(changes);
}

NodeSet SavedState::select_by_state(const std::string& kind) {
  struct Check {
    std::string_view kind;
    bool Changes::* change;
    bool expected = true;
  };
  static constexpr Check checks[] = {
      {"new", &Changes::is_new},
      {"old", &Changes::is_new, false},
      {"modified", &Changes::any},
      {"unmodified", &Changes::any, false},
      {"modified.body", &Changes::body},
      {"modified.configs", &Changes::configs},
      {"modified.persisted_descriptions", &Changes::persisted_descriptions},
      {"modified.relation", &Changes::relation},
      {"modified.macros", &Changes::macros},
      {"modified.contract", &Changes::contract}};
  const Check* check = std::ranges::find(checks, kind, &Check::kind);
  if (check == std::end(checks)) {
    std::vector<std::string> kinds;
    for (const Check& known : checks) {
      kinds.emplace_back(known.kind);
    }
    throw make_invalid_selector_error("state", kind, kinds);
  }
  if (!changes_) {
    compare_manifests();
  }
  if (check->change == &Changes::any || check->change == &Changes::contract) {
    std::ranges::for_each(std::exchange(unreported_breaking_changes_, {}), report_breaking_change);
  }
  NodeSet found;
  for (NodeIndex index = 0; index < graph_.size(); ++index) {
    if ((*changes_)[index].*(check->change) == check->expected) {
      found.push_back(index);
    }
  }
  return found;
}

NodeSet SavedState::select_by_result(const std::string& status) const {
  std::vector<std::string> ids;
  for (const Value& result : read_results(get_state_directory("result"), "run_results.json")) {
    if (result["status"].to_str() == status) {
      ids.push_back(result["unique_id"].to_str());
    }
  }
  return find_nodes_by_id(ids);
}

NodeSet SavedState::select_by_source_status(const std::string& status) const {
  const StringMap<Instant> previous_load_times =
      read_latest_load_times(get_state_directory("source_status"));
  if (!std::filesystem::exists(project_.target_dir / "sources.json")) {
    throw Error("there are no current freshness results to compare with the saved ones")
        .with_hint("run `source freshness` first");
  }
  std::vector<std::string> ids;
  for (const auto& [id, loaded] : read_latest_load_times(project_.target_dir)) {
    const auto previous = previous_load_times.find(id);
    if (status == "fresher" &&
        (previous == previous_load_times.end() || loaded > previous->second)) {
      ids.push_back(id);
    }
  }
  return find_nodes_by_id(ids);
}

}  // namespace drumlin

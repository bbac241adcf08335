#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "adapter/translation.h"
#include "project/model_config.h"
#include "state/logic/fingerprint_store.h"

// The members of FingerprintStore that decide whether a table is stale, and why.
namespace drumlin {
namespace {

/// Whether the stored values of one column of `node` may depend on its other columns, through
/// something other than its query.
bool may_mix_columns(const Node& node) {
  const ModelConfig& config = node.config.get_parsed();
  const std::string_view kind = node.get_materialization();
  const bool is_plain =
      kind == "table" || is_view_like(node) ||
      (kind == "incremental" && !config.meta.keep_latest_by && !config.incremental.is_microbatch());
  return !is_plain || std::ranges::any_of(config.post_hooks, [](const Hook& hook) {
    return !to_lower(trim_whitespace(hook.sql)).starts_with("grant ");
  });
}

}  // namespace

bool FingerprintStore::is_built(Session& session, Entry& entry) {
  if (entry.node->type == ResourceType::Function) {
    return entry.has_run || entry.record != nullptr || entry.record_schemas.empty();
  }
  entry.is_known_to_exist = entry.is_known_to_exist || entry.has_run ||
                            (!entry.node->is_ephemeral() && session.find_relation(entry.relation));
  return entry.is_known_to_exist;
}

void FingerprintStore::add_unloaded_seeds(Session& session, const Node& reader,
                                          std::vector<const Node*>& nodes) const {
  for (const std::string& id : reader.depends_on_nodes) {
    const Node* parent = scope_.manifest.find_node(id);
    if (parent != nullptr && parent->type == ResourceType::Seed && !scope_.deferred.contains(id) &&
        !std::ranges::contains(nodes, parent) && !session.find_relation(parent->relation)) {
      nodes.push_back(parent);
    }
  }
}

StaleTable FingerprintStore::describe_stale_table(Session& session, Entry& table) {
  StaleTable stale{.node = table.node, .changes = find_logic_changes(table)};
  std::unordered_set<const Entry*> seen;
  visit_parents_first(
      &table, [](Entry& entry) { return std::span(entry.parents); },
      [&](Entry& entry) {
        // Rebuilding an incremental table can lose rows, so one that is not stale is kept.
        return seen.contains(&entry) ||
               ((is_incremental_model(*entry.node) ? has_current_logic(entry)
                                                   : entry.actual_hash == entry.expected_hash) &&
                is_built(session, entry));
      },
      [&](const Entry& entry) {
        seen.insert(&entry);
        add_unloaded_seeds(session, *entry.node, stale.nodes_to_rebuild);
        if (!entry.node->is_ephemeral()) {
          stale.nodes_to_rebuild.push_back(entry.node);
        }
      });
  return stale;
}

bool FingerprintStore::has_current_logic(Entry& table) {
  return table.actual_hash == table.expected_hash || find_logic_changes(table).empty();
}

ColumnSet FingerprintStore::find_parent_columns(Entry& entry, const ColumnSet& required,
                                                const Entry& parent) {
  const auto [inputs, is_new] = entry.required_inputs.try_emplace(required);
  if (is_new && !entry.query.empty()) {
    inputs->second = find_required_inputs(entry.query, required, get_source_dialect(dialect_));
  }
  const auto found = inputs->second.find(parent.expected.model);
  if (found == inputs->second.end() || may_mix_columns(*parent.node)) {
    return {.has_all = true};
  }
  ColumnSet columns = found->second;
  const std::optional<std::string>& event_time = parent.node->config.get_parsed().event_time;
  if (event_time && entry.node->config.get_parsed().incremental.is_microbatch()) {
    const std::optional<std::string> name = as_identifier(*event_time);
    columns.add_columns(
        name ? ColumnSet{.names = {*name, get_source_dialect(dialect_).fold_identifier(*name)}}
             : ColumnSet{.has_all = true});
  }
  return columns;
}

std::vector<std::string> FingerprintStore::find_relevant_parts(Entry& entry,
                                                               const LogicVersion& old_version,
                                                               const ColumnSet& required) {
  const LogicVersion& expected = entry.expected;
  if (old_version.logic.hash == expected.logic.hash) {
    return std::ranges::equal(std::views::keys(old_version.parent_hashes),
                              std::views::keys(expected.parent_hashes))
               ? std::vector<std::string>()
               : std::vector<std::string>{"the models that it depends on"};
  }
  if (!required.has_all) {
    read_all_versions();
    if (has_same_column_logic(stored_column_hashes_[old_version.logic.hash],
                              get_column_hashes(entry), required, get_source_dialect(dialect_))) {
      return {};
    }
  }
  return find_changed_parts(old_version.logic, expected.logic);
}

std::vector<LogicChange> FingerprintStore::find_logic_changes(Entry& table) {
  using Version = std::pair<Entry*, std::string_view>;
  std::vector<LogicChange> changes;
  std::vector<Version> pending{{&table, table.actual_hash}};
  // A version is visited again whenever more of its columns turn out to be read.
  std::map<Version, ColumnSet> required_columns{{pending.front(), {.has_all = true}}};
  std::set<const Entry*> reported;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const auto [entry, hash] = pending[next];
    const ColumnSet& required = required_columns.at(pending[next]);
    const LogicVersion* old_version = find_version(entry->expected.model, std::string(hash));
    std::vector<std::string> parts = old_version == nullptr
                                         ? std::vector<std::string>{"or a model above it"}
                                         : find_relevant_parts(*entry, *old_version, required);
    if (!parts.empty() && reported.insert(entry).second) {
      changes.push_back({.model = entry->expected.model, .parts = std::move(parts)});
    }
    for (Entry* parent : old_version == nullptr ? std::span<Entry*>() : entry->parents) {
      const auto read = old_version->parent_hashes.find(parent->expected.model);
      if (read == old_version->parent_hashes.end() || read->second == parent->expected_hash) {
        continue;
      }
      const auto [columns, is_new] = required_columns.try_emplace({parent, read->second});
      if (columns->second.add_columns(find_parent_columns(*entry, required, *parent)) || is_new) {
        pending.push_back(columns->first);
      }
    }
  }
  return changes;
}

}  // namespace drumlin

#include "refresh/refresh_store.h"

#include <ranges>

#include "common/error.h"
#include "common/hash.h"
#include "common/log.h"
#include "refresh/checksum_queries.h"

namespace drumlin {
namespace {

constexpr std::string_view node_prefix = "node:";
constexpr std::string_view table_prefix = "table:";
constexpr const char* seal_key = "seal";

std::string make_key(std::string_view prefix, const std::string& name) {
  return std::string(prefix) + name;
}

/// Returns the relations of `nodes` and of all their ancestors.
std::vector<Relation> list_expected_relations(const RunScope& scope, const Dialect& dialect,
                                              std::span<const Node* const> nodes) {
  std::vector<const Node*> pending(std::from_range, nodes);
  std::set<const Node*> visited(std::from_range, nodes);
  std::vector<Relation> relations;
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (node.has_relation() || node.type == ResourceType::Source) {
      relations.push_back(to_stored_name(dialect, node.relation));
    }
    for (const std::string& id : node.depends_on_nodes) {
      if (const Node* parent = scope.manifest.find_node(id);
          parent != nullptr && visited.insert(parent).second) {
        pending.push_back(parent);
      }
    }
  }
  return relations;
}

}  // namespace

RefreshStore::RefreshStore(const RunScope& scope, Session& session,
                           std::span<const Node* const> nodes)
    : scope_(scope), relations_(list_expected_relations(scope, session.get_dialect(), nodes)) {
  const auto load = [&] {
    records_.emplace(scope, session, nodes);
    load_state(session);
  };
  if (scope.project.invocation.reuse && !try_optional_queries(session, load)) {
    records_.reset();
  }
}

void RefreshStore::load_state(Session& session) {
  stored_entries_ = records_->read_entries(session);
  const auto token = stored_entries_.find(seal_key);
  is_sealed_ =
      token != stored_entries_.end() && session.get_warehouse().get_change_detector()->was_sealed(
                                            token->second, scope_.project.target_dir);
  for (const auto& [key, text] : stored_entries_) {
    try {
      if (key.starts_with(node_prefix)) {
        node_states_.emplace(key.substr(node_prefix.size()), parse_node_state(text));
      } else if (key.starts_with(table_prefix)) {
        tables_.load_facts(key.substr(table_prefix.size()), parse_table_facts(text), is_sealed_);
      }
    } catch (const Error& error) {
      emit_event({.level = Level::Debug,
                  .message = "ignored the refresh state " + key + ": " + error.message});
    }
  }
}

std::optional<NodeState> RefreshStore::find_node_state(const Node& node) {
  const std::scoped_lock lock(mutex_);
  const auto found = node_states_.find(node.unique_id);
  return found != node_states_.end() ? std::optional(found->second) : std::nullopt;
}

void RefreshStore::store_node_state(const Node& node, std::optional<NodeState> state) {
  const std::scoped_lock lock(mutex_);
  if (state) {
    node_states_[node.unique_id] = std::move(*state);
  } else {
    node_states_.erase(node.unique_id);
  }
}

bool RefreshStore::has_bucket_sums(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return new_bucket_sums_.contains(id) ||
         stored_entries_.contains(make_key(StateRecords::bulk_prefix, id));
}

std::optional<BucketSums> RefreshStore::find_bucket_sums(Session& session, const std::string& id) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = new_bucket_sums_.find(id); found != new_bucket_sums_.end()) {
      return parse_bucket_sums(found->second);
    }
  }
  const std::string key = make_key(StateRecords::bulk_prefix, id);
  return stored_entries_.contains(key)
             ? records_->read_entry(session, key).and_then(parse_bucket_sums)
             : std::nullopt;
}

void RefreshStore::store_bucket_sums(const std::string& id, const BucketSums& sums) {
  std::string text = format_bucket_sums(sums);
  const std::scoped_lock lock(mutex_);
  new_bucket_sums_[id] = std::move(text);
}

/// Returns the entries that must be stored. A large one that is already stored has an empty text.
StateRecords::Entries RefreshStore::collect_entries(Session& session) {
  StateRecords::Entries entries;
  std::set<std::string> table_names;
  for (const auto& [id, state] : node_states_) {
    if (scope_.manifest.find_node(id) == nullptr) {
      continue;
    }
    entries[make_key(node_prefix, id)] = format_node_state(state);
    table_names.insert(state.output_name);
    table_names.insert_range(state.inputs | std::views::keys);
    for (const std::string& bucket_id : state.bucket_ids | std::views::values) {
      const std::string key = make_key(StateRecords::bulk_prefix, bucket_id);
      if (const auto added = new_bucket_sums_.find(bucket_id); added != new_bucket_sums_.end()) {
        entries[key] = added->second;
      } else if (stored_entries_.contains(key)) {
        entries[key] = "";
      }
    }
  }
  for (const auto& [name, facts] : tables_.export_facts(session)) {
    if (table_names.contains(name)) {
      entries[make_key(table_prefix, name)] = format_table_facts(facts);
    }
  }
  return entries;
}

void RefreshStore::save_state(Session& session) {
  if (!records_) {
    return;
  }
  StateRecords::Entries changed = collect_entries(session);
  if (changed.empty() && stored_entries_.empty()) {
    return;
  }
  std::set<std::string> removed;
  for (const auto& [key, text] : stored_entries_) {
    if (const auto entry = changed.find(key); entry == changed.end()) {
      removed.insert(key);
    } else if (entry->second == text) {
      changed.erase(entry);
    }
  }
  removed.erase(seal_key);
  ChangeDetector& detector = *session.get_warehouse().get_change_detector();
  const bool has_changes = !changed.empty() || !removed.empty();
  if (!detector.get_traits().has_stamps &&
      (has_changes || !is_sealed_ || detector.is_modified(session))) {
    const std::string token = changed[seal_key] = generate_uuid();
    records_->write_entries(session, changed, removed);
    detector.seal_database(session, token, scope_.project.target_dir);
  } else if (has_changes) {
    records_->write_entries(session, changed, removed);
  }
}

void begin_change_tracking(const RunScope& scope, Session& session,
                           std::span<const Node* const> nodes) {
  session.get_connection();
  if (session.get_warehouse().get_change_detector() != nullptr) {
    scope.run_context->refresh_store.get_or_compute(
        [&] { return RefreshStore(scope, session, nodes); });
  }
}

void finish_change_tracking(const RunScope& scope, Session& session) {
  try {
    if (RefreshStore* store = scope.run_context->refresh_store.find_value()) {
      store->save_state(session);
    }
  } catch (const Error& error) {
    emit_event(
        {.level = Level::Debug, .message = "the refresh state was not saved: " + error.message});
  }
}

}  // namespace drumlin

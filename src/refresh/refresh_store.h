#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "refresh/state_records.h"
#include "refresh/table_versions.h"

namespace drumlin {

/// The refresh state that one command's nodes share. It is read before the first node, and written
/// after the last, so a killed command loses only what it would have added. Thread-safe.
class RefreshStore {
 public:
  /// `nodes` are the selected nodes. If the state cannot be read, the store starts empty.
  RefreshStore(const RunScope& scope, Session& session, std::span<const Node* const> nodes);

  RelationCache& get_relations() { return relations_; }
  TableVersions& get_tables() { return tables_; }

  std::optional<NodeState> find_node_state(const Node& node);
  void store_node_state(const Node& node, std::optional<NodeState> state);

  /// An id identifies the rows that were summed, so its BucketSums never change.
  bool has_bucket_sums(const std::string& id);
  std::optional<BucketSums> find_bucket_sums(Session& session, const std::string& id);
  void store_bucket_sums(const std::string& id, const BucketSums& sums);

  /// Writes the entries that changed, and deletes those that no node of the project needs.
  void save_state(Session& session);

 private:
  void load_state(Session& session);
  StateRecords::Entries collect_entries(Session& session);

  const RunScope& scope_;
  RelationCache relations_;
  TableVersions tables_{relations_};
  std::optional<StateRecords> records_;  ///< Empty if the state cannot be stored.
  StateRecords::Entries stored_entries_;
  bool is_sealed_ = false;

  std::mutex mutex_;
  std::map<std::string, NodeState> node_states_;        ///< By unique id.
  std::map<std::string, std::string> new_bucket_sums_;  ///< By id.
};

/// Creates the command's RefreshStore, if the warehouse can detect changes. Call it before any node
/// or hook runs.
void begin_change_tracking(const RunScope& scope, Session& session,
                           std::span<const Node* const> nodes);

/// Call after the last write. If the state cannot be written, the next command only does more work.
void finish_change_tracking(const RunScope& scope, Session& session);

}  // namespace drumlin

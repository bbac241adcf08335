#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "state/logic/ancestry.h"
#include "state/logic/column_logic.h"
#include "state/logic/staleness.h"
#include "state/logic/versions.h"
#include "state/records.h"

namespace drumlin {

/// Whether the stored relation reflects the current contents of its parents, rather than those at
/// build time.
bool is_view_like(const Node& node);

/// Tracks, for each model, the logic in the project and the logic that built its stored relation.
/// It covers incremental models and their upstream models, up to sources, seeds and snapshots,
/// which are data. A relation with no record is assumed to have its current logic. Thread-safe.
///
/// Records are written only to schemas of incremental models: the relation's schema if it is one,
/// or else those of the nearest downstream incremental models.
class FingerprintStore {
 public:
  /// Reads the records of `nodes` and their upstream nodes. No transaction may be open.
  FingerprintStore(const RunScope& scope, Session& session, std::span<const Node* const> nodes);

  /// Whether a record shows that the relation of `node` was built with the project's current logic,
  /// apart from changes to upstream columns that it does not read.
  bool is_current(const Node& node);
  /// Returns the incremental models among `nodes` whose tables have rows built with different
  /// logic.
  std::vector<StaleTable> find_stale_tables(Session& session, std::span<const Node* const> nodes);

  /// Call before `node` is built. Throws if its records have a newer format.
  void on_node_start(const Node& node);
  /// Call after the relation of `node` has been rebuilt from scratch, in the same transaction.
  void on_node_rebuild(Session& session, const Node& node);
  /// Call after `node` has committed. Returns a description of its table if that is stale.
  std::optional<StaleTable> on_node_success(Session& session, const Node& node);
  /// Writes the first record of each relation that was built or read, in batched statements.
  /// Deferring this is safe, because a relation with no record is assumed to have its current
  /// logic, which these records state. Also adds column hashes to the records that lack them.
  void save_initial_records(Session& session);

 private:
  struct Schema {
    Relation name;
    std::vector<Record> records;
    StringMap<const Record*> latest;  ///< By table.
    std::optional<Error> read_error;

    /// A records table is never created only for the relations of another schema.
    bool accepts_external_records(Session& session) const {
      return !read_error && has_records_table(session, name);
    }
  };

  struct Entry {
    const Node* node = nullptr;
    std::vector<Entry*> parents;
    Relation relation;  ///< The saved state's relation if the node is deferred.
    const Schema* schema = nullptr;
    std::vector<const Schema*>
        record_schemas;  ///< Where its records are written: `schema`, or only other schemas.
    const Record* record = nullptr;
    LogicVersion expected;
    std::string expected_hash;
    std::string query;                         ///< See `Fingerprint::query`.
    std::optional<std::string> column_hashes;  ///< Of `query`, once computed.
    std::map<ColumnSet, StringMap<ColumnSet>>
        required_inputs;  ///< Of `query`, by required outputs.
    std::string
        actual_hash;  ///< The hash of the version that its children read. Empty until resolved.
    std::optional<Instant> rebuilt_at;
    bool is_saved = false;
    bool lacks_column_hashes = false;  ///< `record` lacks some, and this run has not replaced it.
    bool has_run = false;
    bool is_known_to_exist = false;  ///< Whether its relation has been found in the catalog.

    bool has_local_records() const {
      return !record_schemas.empty() && record_schemas.front() == schema;
    }
  };

  Entry* find_entry(const Node& node);
  void add_with_ancestors(Session& session, const Node& node);
  void locate_record(Session& session, Entry& entry);
  const Schema& load_schema(Session& session, const Relation& table);
  std::vector<const Schema*> get_downstream_schemas(Session& session, const Entry& entry,
                                                    bool is_deferred);
  std::string get_record_name(const Schema& record_schema, const Entry& entry) const;
  const Record* find_latest_record(const Schema& record_schema, const Entry& entry) const;

  /// Returns the version that `entry` would have if it were built now from its parents' actual
  /// versions.
  static LogicVersion predict_built_version(const Entry& entry);
  void resolve_actual_hashes(Entry& start);
  std::string compute_actual_hash(Entry& entry);
  std::string cache_version(LogicVersion version);
  const LogicVersion* find_version(const std::string& model, const std::string& hash);
  void read_all_versions();
  const std::string& get_column_hashes(Entry& entry);
  /// Returns the entry whose column hashes the record of `owner` should have for `version`, if any.
  /// Those of an upstream view are in its own record.
  Entry* find_hashed_entry(const Entry& owner, const LogicVersion& version);
  /// Returns whether any were added.
  bool add_column_hashes(const Entry& owner, StoredLogic& stored);
  /// Returns a successor of the record of `entry` that has column hashes, if it can have more.
  std::optional<Record> migrate_record(const Entry& entry, const Schema& record_schema);
  Record make_record(const Entry& entry, const Schema& record_schema);
  /// Runs after the commit, because the schemas may be in another database or not writable by this
  /// user.
  void save_external_records(Session& session, Entry& entry, std::unique_lock<std::mutex>& lock);

  // stale_tables.cpp
  static bool is_built(Session& session, Entry& entry);
  void add_unloaded_seeds(Session& session, const Node& reader,
                          std::vector<const Node*>& nodes) const;
  StaleTable describe_stale_table(Session& session, Entry& table);
  bool has_current_logic(Entry& table);
  /// Returns the changes since `table` was built that can affect its rows or any of its columns.
  std::vector<LogicChange> find_logic_changes(Entry& table);
  /// Returns the parts of the logic of `entry` that differ from `old_version` and can affect its
  /// rows or its `required` columns.
  std::vector<std::string> find_relevant_parts(Entry& entry, const LogicVersion& old_version,
                                               const ColumnSet& required);
  /// Returns the columns of `parent` that the rows and the `required` columns of `entry` read.
  ColumnSet find_parent_columns(Entry& entry, const ColumnSet& required, const Entry& parent);

  const RunScope& scope_;
  const Dialect& dialect_;
  const Ancestry ancestry_;
  std::set<std::string> incremental_schemas_;
  std::map<std::string, Relation> saved_incremental_schemas_;  ///< Under `--defer`.
  std::mutex mutex_;
  std::map<std::string, Schema> schemas_;
  std::deque<Entry> entries_;  ///< Parents first.
  StringMap<Entry*> by_id_;
  StringMap<Entry*> by_label_;
  StringMap<LogicVersion> versions_;             ///< By label and hash.
  StringMap<std::string> stored_column_hashes_;  ///< By `ModelLogic::hash`.
  bool has_read_all_versions_ = false;
};

}  // namespace drumlin

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "refresh/node_state.h"
#include "refresh/relation_cache.h"

namespace drumlin {

/// Returns the key of `columns`, which are in the order of `table`, in `TableFacts::checksums`.
std::string get_column_set_key(const StoredRelation& table, const Columns& columns);
Columns parse_column_set_key(const StoredRelation& table, const std::string& key);

/// One command's knowledge of the contents of tables, which spares most scans. Thread-safe.
class TableVersions {
 public:
  explicit TableVersions(RelationCache& relations) : relations_(relations) {}

  /// Adds what an earlier command stored for the table `name`. Without stamps, `is_sealed` says
  /// that nothing was written since.
  void load_facts(const std::string& name, TableFacts facts, bool is_sealed);
  /// Returns the facts to store for each table name. No write may be pending.
  std::map<std::string, TableFacts> export_facts(Session& session);

  /// Returns a stamp that `table` had during this command, after this process last wrote it. Empty
  /// if the warehouse has no stamps.
  std::string get_stamp(Session& session, const StoredRelation& table);
  /// Like `get_stamp`, but always reads the current stamp.
  std::string refresh_stamp(Session& session, const StoredRelation& table);

  /// Returns the checksum of `columns` in the version of `table` that has `stamp`, scanning it if
  /// necessary. Returns nullopt if `table` has left that version.
  std::optional<Checksum> find_checksum(Session& session, const StoredRelation& table,
                                        const Columns& columns, const std::string& stamp);
  /// Like `find_checksum`, but calls `scan` instead of scanning, even if the result is known.
  std::optional<Checksum> scan_table(Session& session, const StoredRelation& table,
                                     const Columns& columns, const std::string& stamp,
                                     const std::function<Checksum()>& scan);

  /// Returns what is known about the version of `table` that `session` sees, which has `stamp`.
  TableFacts get_known_facts(Session& session, const StoredRelation& table,
                             const std::string& stamp);
  /// Whether any command has computed a checksum of `table`, in any version.
  bool is_tracked(const Relation& table);
  /// Adds `facts`, which held at `read_time`. It sets their `definition` and `target`.
  void store_facts(Session& session, const StoredRelation& table, TableFacts facts,
                   WriteTracker::Time read_time);

  /// Stores the rows that this command's write to `table` changed, for `find_shared_changes`.
  void store_shared_changes(const Relation& table, RowChanges changes);
  std::optional<RowChanges> find_shared_changes(const Relation& table);

 private:
  struct Entry {
    std::mutex scan_mutex;  ///< Makes a node wait for a scan whose result it may need.
    TableFacts facts;
    std::optional<WriteTracker::Time> read_time;  ///< When `facts` held, if that is known.
    /// The checksums of an earlier version, which hold again if that of all columns is the same.
    TableFacts previous_facts;
    std::optional<RowChanges> shared_changes;
  };

  Entry& get_entry(const Relation& table);
  std::string hash_definition(Session& session, const StoredRelation& table);

  RelationCache& relations_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace drumlin

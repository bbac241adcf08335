#pragma once

#include <memory>
#include <optional>

#include "refresh/refresh_store.h"

namespace drumlin {

/// Carries what is known about a table over one transaction that writes it, so that its readers
/// need not scan it. If it is destroyed before `publish_facts`, they find the changes themselves.
class TableWrite {
 public:
  /// Does nothing if the command does not track changes.
  TableWrite(const RunScope& scope, Session& session, const Relation& table);
  TableWrite(const TableWrite&) = delete;
  TableWrite& operator=(const TableWrite&) = delete;
  ~TableWrite();

  /// Call in the transaction, before the first write. `stamp` is the table's.
  void begin_changes(const std::string& stamp);
  /// Like `begin_changes`, but finds the rows that the following Steps change, where possible.
  void begin_capture();

  /// Call one of these after the last write, before the commit.
  void finish_capture();
  void record_changes(RowChanges changes);
  /// Describes the new relation and, if there are no stamps, scans it.
  void record_replacement();

  /// Returns the version of `table`, which the transaction has left unchanged, without stamps. A
  /// large table is not scanned if an identity can be stored: see `identity_key`.
  TableVersion identify_version(const StoredRelation& table);

  /// Call after the commit. It describes the relation now if that was not possible before.
  void publish_facts();

  /// After `publish_facts`: the relation, or null if it is not known, and the version of its rows.
  const StoredRelation* find_relation() const { return stored_.get(); }
  TableVersion get_version() const;

 private:
  void observe_relation();

  RefreshStore* store_;
  Session& session_;
  Relation name_;
  WriteTracker::Time start_time_;
  std::unique_ptr<RowCapture> capture_;
  std::shared_ptr<const StoredRelation> stored_;
  TableFacts facts_;
  std::optional<RowChanges> changes_;
  bool is_recorded_ = false;
  bool is_observed_ = false;
};

}  // namespace drumlin

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "adapter/change_detector.h"
#include "adapter/write_tracker.h"
#include "refresh/resolved_query.h"

namespace drumlin {

class Dialect;

/// Returns a time that precedes everything that the next query of `session` can see.
WriteTracker::Time get_read_time(Session& session);

/// Whether a fact about `target` that was read at `read_time` holds for the next query of
/// `session`, as far as this process's writes are concerned.
bool is_fact_current(Session& session, std::string_view target, WriteTracker::Time read_time);

/// Returns `relation` with its stored names, each quoted.
Relation to_stored_name(const Dialect& dialect, const Relation& relation);

/// One command's cache of the catalog. An entry lasts until this process may have changed it. If
/// another process changes it meanwhile, the recorded state differs from the next command's
/// catalog, so that node runs again. Thread-safe.
class RelationCache {
 public:
  /// `expected_relations` are described together when the first relation is needed.
  explicit RelationCache(std::vector<Relation> expected_relations)
      : expected_relations_(std::move(expected_relations)) {}

  std::shared_ptr<const QueryEnvironment> get_environment(Session& session);

  /// `relation` has its stored names. Returns null if it does not exist.
  std::shared_ptr<const StoredRelation> find_relation(Session& session, const Relation& relation);
  /// Stores a description that was valid at `read_time`.
  void store_relation(Session& session, std::shared_ptr<const StoredRelation> stored,
                      WriteTracker::Time read_time);

  /// Returns the last result of `store_view` for `view`, which may be outdated, or an empty one.
  ResolvedRelation find_view(const StoredRelation& view);
  void store_view(ResolvedRelation view);

 private:
  struct Entry {
    std::shared_ptr<const StoredRelation> stored;
    WriteTracker::Time read_time = 0;
  };

  void prefetch_relations(Session& session);

  std::vector<Relation> expected_relations_;
  std::once_flag prefetch_flag_;

  std::mutex environment_mutex_;
  std::shared_ptr<const QueryEnvironment> environment_;
  WriteTracker::Time environment_time_ = 0;

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, ResolvedRelation> views_;
};

}  // namespace drumlin

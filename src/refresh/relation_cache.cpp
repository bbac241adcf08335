#include "refresh/relation_cache.h"

#include <algorithm>

#include "adapter/session.h"
#include "refresh/checksum_queries.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

std::string get_cache_key(const Dialect& dialect, const Relation& relation) {
  const std::string name = relation.render_name();
  return dialect.get_capabilities().case_sensitive_names ? name : to_lower(name);
}

}  // namespace

WriteTracker::Time get_read_time(Session& session) {
  return session.is_in_transaction() ? session.get_writes().get_snapshot_time()
                                     : session.get_warehouse().get_write_tracker().get_time();
}

bool is_fact_current(Session& session, std::string_view target, WriteTracker::Time read_time) {
  return session.get_warehouse().get_write_tracker().is_unchanged_since(
      target, std::min(read_time, get_read_time(session)));
}

Relation to_stored_name(const Dialect& dialect, const Relation& relation) {
  const auto get_stored_part = [&](const std::string& part, bool is_quoted) {
    const std::string name = is_quoted               ? part
                             : part.starts_with('"') ? as_identifier(part).value_or(part)
                                                     : dialect.fold_identifier(part);
    return std::string(truncate_name(name, dialect.get_capabilities().max_relation_name_bytes));
  };
  return {.database = get_stored_part(relation.database, relation.quoted.database),
          .schema = get_stored_part(relation.schema, relation.quoted.schema),
          .identifier = get_stored_part(relation.identifier, relation.quoted.identifier)};
}

std::shared_ptr<const QueryEnvironment> RelationCache::get_environment(Session& session) {
  ChangeDetector& detector = *session.get_warehouse().get_change_detector();
  if (session.get_writes().may_have_changed_settings()) {
    return std::make_shared<const QueryEnvironment>(detector.read_environment(session));
  }
  const std::scoped_lock lock(environment_mutex_);
  if (!environment_ || !is_fact_current(session, WriteTracker::unknown_target, environment_time_)) {
    const WriteTracker::Time read_time = get_read_time(session);
    environment_ = std::make_shared<const QueryEnvironment>(detector.read_environment(session));
    environment_time_ = read_time;
  }
  return environment_;
}

void RelationCache::prefetch_relations(Session& session) {
  const WriteTracker::Time read_time = get_read_time(session);
  try_optional_queries(session, [&] {
    for (StoredRelation& stored : session.get_warehouse().get_change_detector()->prefetch_relations(
             session, expected_relations_)) {
      store_relation(session, std::make_shared<const StoredRelation>(std::move(stored)), read_time);
    }
  });
}

std::shared_ptr<const StoredRelation> RelationCache::find_relation(Session& session,
                                                                   const Relation& relation) {
  std::call_once(prefetch_flag_, [&] { prefetch_relations(session); });
  ChangeDetector& detector = *session.get_warehouse().get_change_detector();
  Entry entry;
  {
    const std::scoped_lock lock(mutex_);
    entry = entries_[get_cache_key(session.get_dialect(), relation)];
  }
  if (entry.stored &&
      is_fact_current(session, WriteTracker::get_target(relation), entry.read_time) &&
      (!entry.stored->is_view() || !detector.get_traits().drops_dependent_views ||
       is_fact_current(session, WriteTracker::dropped_target, entry.read_time))) {
    return entry.stored;
  }
  const WriteTracker::Time read_time = get_read_time(session);
  std::optional<StoredRelation> described = detector.describe_relation(session, relation);
  if (!described) {
    return nullptr;
  }
  auto stored = std::make_shared<const StoredRelation>(std::move(*described));
  store_relation(session, stored, read_time);
  return stored;
}

void RelationCache::store_relation(Session& session, std::shared_ptr<const StoredRelation> stored,
                                   WriteTracker::Time read_time) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[get_cache_key(session.get_dialect(), stored->relation)];
  if (read_time >= entry.read_time) {
    entry = {.stored = std::move(stored), .read_time = read_time};
  }
}

ResolvedRelation RelationCache::find_view(const StoredRelation& view) {
  const std::scoped_lock lock(mutex_);
  return views_[view.relation.render_name()];
}

void RelationCache::store_view(ResolvedRelation view) {
  const std::scoped_lock lock(mutex_);
  const std::string name = view.stored->relation.render_name();
  views_[name] = std::move(view);
}

}  // namespace drumlin

#include "state/logic/fingerprint_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "adapter/translation.h"
#include "common/log.h"

namespace drumlin {
namespace {

constexpr std::size_t records_per_statement = 250;

/// Returns the name of `table` in the records of another schema, `record_schema`. A database that
/// both share is omitted, because a copy of it may have another name.
std::string get_external_record_name(const Dialect& dialect, const Relation& table,
                                     const Relation& record_schema) {
  const auto format_qualifier = [&](const std::string& name, bool is_quoted) {
    return get_recorded_table_name(
               dialect, {.identifier = name,
                         .quoted = {{.identifier = is_quoted}, dialect.get_identifier_quote()}}) +
           '.';
  };
  return (table.database == record_schema.database
              ? ""
              : format_qualifier(table.database, table.quoted.database)) +
         format_qualifier(table.schema, table.quoted.schema) +
         get_recorded_table_name(dialect, table);
}

}  // namespace

bool is_view_like(const Node& node) {
  const std::string_view kind = node.get_materialization();
  return node.type == ResourceType::Function || kind == "view" || kind == "ephemeral" ||
         kind == "materialized_view" || kind == "dynamic_table";
}

FingerprintStore::FingerprintStore(const RunScope& scope, Session& session,
                                   std::span<const Node* const> nodes)
    : scope_(scope),
      dialect_(session.get_dialect()),
      ancestry_(build_incremental_ancestry(scope.manifest)) {
  for (const Node* node : std::views::keys(ancestry_)) {
    if (!is_incremental_model(*node)) {
      continue;
    }
    incremental_schemas_.insert(node->relation.with_identifier("").render_name());
    for (const std::string& key : {node->unique_id, get_selected_node_key(*node)}) {
      if (const auto saved = scope.deferred.find(key); saved != scope.deferred.end()) {
        saved_incremental_schemas_.try_emplace(saved->second.with_identifier("").render_name(),
                                               saved->second);
      }
    }
  }
  for (const Node* node : nodes) {
    // An existing record is kept up to date even if no incremental model needs it, because one may
    // later.
    if (has_logic(*node) && !node->is_ephemeral() &&
        (ancestry_.contains(node) ||
         load_schema(session, node->relation)
             .latest.contains(get_recorded_table_name(session.get_dialect(), node->relation)))) {
      add_with_ancestors(session, *node);
    }
  }
  std::vector<const Node*> tracked_nodes;
  tracked_nodes.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    tracked_nodes.push_back(entry.node);
  }
  std::vector<Fingerprint> fingerprints = fingerprint_nodes(scope, tracked_nodes);
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    Entry& entry = entries_[i];
    entry.expected = {.model = format_logic_label(scope.manifest, *entry.node),
                      .logic = std::move(fingerprints[i].logic)};
    entry.query = std::move(fingerprints[i].query);
    std::erase_if(entry.parents, [&](const Entry* parent) {
      return std::ranges::contains(fingerprints[i].unread_parents, parent->node);
    });
    for (const Entry* parent : entry.parents) {
      entry.expected.parent_hashes[parent->expected.model] = parent->expected_hash;
    }
    entry.expected_hash = entry.expected.compute_hash();
    by_label_[entry.expected.model] = &entry;
  }
}

FingerprintStore::Entry* FingerprintStore::find_entry(const Node& node) {
  const auto found = by_id_.find(node.unique_id);
  return found == by_id_.end() ? nullptr : found->second;
}

void FingerprintStore::add_with_ancestors(Session& session, const Node& node) {
  const auto parents = [&](const Node& child) {
    return get_parents_with_logic(scope_.manifest, child);
  };
  visit_parents_first(
      &node, parents, [&](const Node& other) { return find_entry(other) != nullptr; },
      [&](const Node& other) {
        Entry& entry = entries_.emplace_back(Entry{.node = &other, .relation = other.relation});
        for (const Node* parent : parents(other)) {
          entry.parents.push_back(find_entry(*parent));
        }
        by_id_[other.unique_id] = &entry;
        if (!other.is_ephemeral()) {
          locate_record(session, entry);
        }
      });
}

void FingerprintStore::locate_record(Session& session, Entry& entry) {
  const auto saved = scope_.deferred.find(entry.node->unique_id);
  const bool is_deferred =
      saved != scope_.deferred.end() &&
      (scope_.project.invocation.favor_state || !session.find_relation(entry.relation));
  if (is_deferred) {
    entry.relation = saved->second;
  }
  entry.schema = &load_schema(session, entry.relation);
  entry.record = find_latest_record(*entry.schema, entry);
  const std::vector<const Schema*> downstream_schemas =
      entry.record == nullptr ? get_downstream_schemas(session, entry, is_deferred)
                              : std::vector<const Schema*>();
  for (const Schema* schema : downstream_schemas) {
    const Record* record = find_latest_record(*schema, entry);
    if (record != nullptr &&
        (entry.record == nullptr || record->recorded_at > entry.record->recorded_at)) {
      entry.record = record;
    }
  }
  if (!is_deferred) {  // The saved state's schemas are read-only for this run.
    const bool stores_locally = downstream_schemas.empty() ||
                                incremental_schemas_.contains(entry.schema->name.render_name());
    entry.record_schemas = stores_locally ? std::vector{entry.schema} : downstream_schemas;
  }
}

std::vector<const FingerprintStore::Schema*> FingerprintStore::get_downstream_schemas(
    Session& session, const Entry& entry, bool is_deferred) {
  std::vector<const Schema*> schemas;
  if (is_deferred) {
    for (const Relation& table : std::views::values(saved_incremental_schemas_)) {
      schemas.push_back(&load_schema(session, table));
    }
  } else if (const auto found = ancestry_.find(entry.node); found != ancestry_.end()) {
    for (const Node* model : found->second) {
      schemas.push_back(&load_schema(session, model->relation));
    }
  }
  return schemas;
}

std::string FingerprintStore::get_record_name(const Schema& record_schema,
                                              const Entry& entry) const {
  return &record_schema == entry.schema
             ? get_recorded_table_name(dialect_, entry.relation)
             : get_external_record_name(dialect_, entry.relation, record_schema.name);
}

const Record* FingerprintStore::find_latest_record(const Schema& record_schema,
                                                   const Entry& entry) const {
  auto found = record_schema.latest.find(get_record_name(record_schema, entry));
  // The records of a renamed table move to its new name only when its node runs.
  if (const Value& old_name = entry.node->config.get_value("meta")["renamed_from"];
      found == record_schema.latest.end() && &record_schema == entry.schema &&
      old_name.is_string()) {
    found = record_schema.latest.find(
        get_recorded_table_name(dialect_, entry.relation.with_identifier(old_name.to_str())));
  }
  return found == record_schema.latest.end() ? nullptr : found->second;
}

const FingerprintStore::Schema& FingerprintStore::load_schema(Session& session,
                                                              const Relation& table) {
  const auto [found, is_new] = schemas_.try_emplace(table.with_identifier("").render_name());
  Schema& schema = found->second;
  if (is_new) {
    schema.name = table.with_identifier("");
    try {
      schema.records = read_schema_records(session, schema.name, logic_record_kind);
    } catch (const Error& error) {
      // The user may have the privilege to read a parent but not the records table in its schema.
      emit_event({.level = Level::Debug, .message = error.message});
      if (error.kind != ErrorKind::Database) {
        schema.read_error = error;
      }
    }
    for (const Record& record : schema.records) {
      schema.latest[record.table] = &record;
    }
  }
  return schema;
}

LogicVersion FingerprintStore::predict_built_version(const Entry& entry) {
  LogicVersion version = entry.expected;
  for (const Entry* parent : entry.parents) {
    version.parent_hashes[parent->expected.model] = parent->actual_hash;
  }
  return version;
}

void FingerprintStore::resolve_actual_hashes(Entry& start) {
  visit_parents_first(
      &start, [](Entry& entry) { return std::span(entry.parents); },
      [](const Entry& entry) { return !entry.actual_hash.empty(); },
      [&](Entry& entry) { entry.actual_hash = compute_actual_hash(entry); });
}

std::string FingerprintStore::compute_actual_hash(Entry& entry) {
  if (entry.schema != nullptr && entry.schema->read_error) {
    throw Error(*entry.schema->read_error);
  }
  StoredLogic stored =
      entry.record == nullptr ? StoredLogic() : parse_stored_logic(entry.record->detail);
  if (stored.versions.empty()) {
    return cache_version(predict_built_version(entry));
  }
  stored.versions.back().model = entry.expected.model;  // It may have had another name.
  // A view stores its SQL and that of its ephemeral parents, but reads the current versions of its
  // other parents.
  StringMap<std::string> inlined;
  for (LogicVersion& version : stored.versions) {
    entry.lacks_column_hashes =
        entry.lacks_column_hashes ||
        (version.column_hashes.empty() && find_hashed_entry(entry, version) != nullptr);
    for (auto& [model, hash] : version.parent_hashes) {
      const auto parent = by_label_.find(model);
      if (stored.is_view_like && inlined.contains(model)) {
        hash = inlined[model];
      } else if (stored.is_view_like && parent != by_label_.end() &&
                 !parent->second->actual_hash.empty()) {
        hash = parent->second->actual_hash;
      }
    }
    std::string& hash = inlined[version.model];
    hash = cache_version(std::move(version));
  }
  return inlined[entry.expected.model];
}

std::string FingerprintStore::cache_version(LogicVersion version) {
  if (!version.column_hashes.empty()) {
    stored_column_hashes_[version.logic.hash] = std::exchange(version.column_hashes, {});
  }
  std::string hash = version.compute_hash();
  std::string key = version.model + ' ' + hash;
  versions_.insert({std::move(key), std::move(version)});
  return hash;
}

void FingerprintStore::read_all_versions() {
  if (std::exchange(has_read_all_versions_, true)) {
    return;
  }
  for (const auto& [name, schema] : schemas_) {
    for (const Record& record : schema.records) {
      for (LogicVersion& version : parse_stored_logic(record.detail).versions) {
        cache_version(std::move(version));
      }
    }
  }
}

const LogicVersion* FingerprintStore::find_version(const std::string& model,
                                                   const std::string& hash) {
  const std::string key = model + ' ' + hash;
  if (!versions_.contains(key)) {
    read_all_versions();
  }
  const auto found = versions_.find(key);
  return found == versions_.end() ? nullptr : &found->second;
}

const std::string& FingerprintStore::get_column_hashes(Entry& entry) {
  if (!entry.column_hashes) {
    entry.column_hashes =
        entry.query.empty() ? "" : compute_column_hashes(entry.query, get_source_dialect(dialect_));
  }
  return *entry.column_hashes;
}

FingerprintStore::Entry* FingerprintStore::find_hashed_entry(const Entry& owner,
                                                             const LogicVersion& version) {
  const auto found = by_label_.find(version.model);
  Entry* entry = found != by_label_.end() ? found->second : nullptr;
  return entry != nullptr && (entry == &owner || entry->node->is_ephemeral()) &&
                 entry->expected.logic.hash == version.logic.hash
             ? entry
             : nullptr;
}

bool FingerprintStore::add_column_hashes(const Entry& owner, StoredLogic& stored) {
  bool has_added = false;
  for (LogicVersion& version : stored.versions) {
    if (Entry* entry =
            version.column_hashes.empty() ? find_hashed_entry(owner, version) : nullptr) {
      version.column_hashes = get_column_hashes(*entry);
      has_added = has_added || !version.column_hashes.empty();
    }
  }
  return has_added;
}

std::optional<Record> FingerprintStore::migrate_record(const Entry& entry,
                                                       const Schema& record_schema) {
  const Record* record = find_latest_record(record_schema, entry);
  StoredLogic stored = record != nullptr ? parse_stored_logic(record->detail) : StoredLogic();
  if (!add_column_hashes(entry, stored)) {
    return std::nullopt;
  }
  // It directly follows the old record, so that it cannot supersede a concurrent run's.
  return Record{.subject = record->subject,
                .detail = serialize_stored_logic(stored),
                .recorded_at = record->recorded_at + std::chrono::microseconds(1),
                .table = record->table};
}

Record FingerprintStore::make_record(const Entry& entry, const Schema& record_schema) {
  StoredLogic stored{.is_view_like = is_view_like(*entry.node)};
  std::set<const Entry*> seen;
  visit_parents_first(
      &entry, [](const Entry& child) { return std::span(child.parents); },
      [&](const Entry& other) {
        const bool is_part =
            stored.is_view_like ? other.node->is_ephemeral() : is_view_like(*other.node);
        return seen.contains(&other) || (&other != &entry && !is_part);
      },
      [&](const Entry& other) {
        seen.insert(&other);
        stored.versions.push_back(&other == &entry
                                      ? predict_built_version(entry)
                                      : *find_version(other.expected.model, other.actual_hash));
      });
  add_column_hashes(entry, stored);
  RecordSequence sequence;
  if (entry.record != nullptr) {
    sequence.observe_time(entry.record->recorded_at);
  }
  return {.subject = stored.versions.back().compute_hash(),
          .detail = serialize_stored_logic(stored),
          .recorded_at = sequence.allocate_time(entry.rebuilt_at.value_or(get_current_time())),
          .table = get_record_name(record_schema, entry)};
}

void FingerprintStore::on_node_start(const Node& node) {
  const std::scoped_lock lock(mutex_);
  if (Entry* entry = find_entry(node)) {
    resolve_actual_hashes(*entry);
  }
}

bool FingerprintStore::is_current(const Node& node) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = find_entry(node);
  if (entry == nullptr || entry->record == nullptr) {
    return false;
  }
  resolve_actual_hashes(*entry);
  return has_current_logic(*entry);
}

std::vector<StaleTable> FingerprintStore::find_stale_tables(Session& session,
                                                            std::span<const Node* const> nodes) {
  std::vector<StaleTable> tables;
  for (const Node* node : nodes) {
    Entry* entry = find_entry(*node);
    if (!is_incremental_model(*node) || entry->record == nullptr || is_current(*node)) {
      continue;
    }
    const std::optional<Relation> stored = session.find_relation(entry->relation);
    if (stored && stored->kind == RelationKind::Table && session.has_rows(*stored)) {
      const std::scoped_lock lock(mutex_);
      tables.push_back(describe_stale_table(session, *entry));
    }
  }
  return tables;
}

void FingerprintStore::on_node_rebuild(Session& session, const Node& node) {
  std::unique_lock lock(mutex_);
  Entry* entry = find_entry(node);
  if (entry == nullptr) {
    return;
  }
  resolve_actual_hashes(*entry);
  entry->rebuilt_at = get_current_time();
  if (entry->record == nullptr) {
    return;
  }
  const bool is_same = predict_built_version(*entry).compute_hash() == entry->actual_hash &&
                       parse_stored_logic(entry->record->detail).is_view_like == is_view_like(node);
  // Another run may have rebuilt an incremental table since its record was read.
  entry->is_saved = is_same && !is_incremental_model(node);
  entry->lacks_column_hashes = entry->lacks_column_hashes && entry->is_saved;
  if (!entry->is_saved && entry->has_local_records()) {
    const Record record = make_record(*entry, *entry->schema);
    lock.unlock();
    if (has_records_table(session, entry->relation)) {  // A hook may have dropped the schema.
      add_schema_records(session, entry->relation, logic_record_kind, {&record, 1});
      entry->is_saved = true;
    }
  }
}

void FingerprintStore::save_external_records(Session& session, Entry& entry,
                                             std::unique_lock<std::mutex>& lock) {
  std::vector<std::pair<const Schema*, Record>> records;
  records.reserve(entry.record_schemas.size());
  for (const Schema* record_schema : entry.record_schemas) {
    records.emplace_back(record_schema, make_record(entry, *record_schema));
  }
  lock.unlock();
  bool is_saved = true;
  for (const auto& [record_schema, record] : records) {
    try {
      if (record_schema->accepts_external_records(session)) {
        add_schema_records(session, record_schema->name, logic_record_kind, {&record, 1});
      }
    } catch (const Error&) {
      is_saved = false;  // `save_initial_records` retries, and reports the error.
    }
  }
  lock.lock();
  entry.is_saved = is_saved;
}

std::optional<StaleTable> FingerprintStore::on_node_success(Session& session, const Node& node) {
  std::unique_lock lock(mutex_);
  Entry* entry = find_entry(node);
  if (entry == nullptr) {
    return std::nullopt;
  }
  resolve_actual_hashes(*entry);
  entry->has_run = true;
  if (entry->rebuilt_at) {
    entry->actual_hash = cache_version(predict_built_version(*entry));
    if (entry->record != nullptr && !entry->is_saved && !entry->has_local_records()) {
      save_external_records(session, *entry, lock);
    }
  }
  if (!is_incremental_model(node) || has_current_logic(*entry)) {
    return std::nullopt;
  }
  return describe_stale_table(session, *entry);
}

void FingerprintStore::save_initial_records(Session& session) {
  const std::scoped_lock lock(mutex_);
  std::map<const Schema*, std::vector<const Entry*>> unsaved;
  std::map<const Schema*, std::vector<Record>> migrated;
  for (const Entry& entry : entries_) {
    const bool is_new = entry.rebuilt_at ? entry.has_run : entry.record == nullptr;
    for (const Schema* record_schema : entry.record_schemas) {
      const bool is_missing =
          record_schema != entry.schema && find_latest_record(*record_schema, entry) == nullptr;
      if (is_new && (!entry.is_saved || is_missing) && !entry.actual_hash.empty()) {
        unsaved[record_schema].push_back(&entry);
      } else if (auto record = entry.lacks_column_hashes ? migrate_record(entry, *record_schema)
                                                         : std::nullopt) {
        migrated[record_schema].push_back(std::move(*record));
        unsaved.try_emplace(record_schema);
      }
    }
  }
  for (const auto& [schema, entries] : unsaved) {
    try {
      const bool accepts_external = schema->accepts_external_records(session);
      std::vector<Record> records = std::move(migrated[schema]);
      for (const Entry* entry : entries) {
        if ((accepts_external || entry->has_local_records()) &&
            (entry->has_run || session.find_relation(entry->relation))) {
          records.push_back(make_record(*entry, *schema));
        }
      }
      if (!records.empty()) {
        create_records_table(session, schema->name);
        session.release_locks();
      }
      for (std::span rest(records); !rest.empty();) {
        const std::size_t count = std::min(rest.size(), records_per_statement);
        add_schema_records(session, schema->name, logic_record_kind, rest.first(count));
        rest = rest.subspan(count);
      }
    } catch (const Error& error) {
      emit_event({.message = fmt::format("Could not write the logic records in schema {}: {}",
                                         schema->name.schema, error.message)});
    }
  }
}

}  // namespace drumlin

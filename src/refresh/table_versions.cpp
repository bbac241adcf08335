#include "refresh/table_versions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "adapter/session.h"
#include "common/error.h"
#include "refresh/checksum_queries.h"

namespace drumlin {
namespace {

/// Bounds the stored state, and the cost of carrying checksums over a write.
constexpr std::size_t max_column_set_count = 64;
/// Without stamps, the stored stamp of facts that held when the database was sealed.
constexpr std::string_view sealed_stamp = "sealed";

ChangeDetector& get_detector(Session& session) {
  return *session.get_warehouse().get_change_detector();
}

/// Whether both facts have the same checksum of all columns of `table`.
bool has_same_rows(const StoredRelation& table, const TableFacts& left, const TableFacts& right) {
  const std::string key = get_column_set_key(table, table.columns);
  return left.definition == right.definition && left.checksums.contains(key) &&
         right.checksums.contains(key) && left.checksums.at(key) == right.checksums.at(key);
}

}  // namespace

std::string get_column_set_key(const StoredRelation& table, const Columns& columns) {
  std::vector<std::size_t> indexes;
  auto column = columns.begin();
  for (std::size_t index = 0; index < table.columns.size() && column != columns.end(); ++index) {
    if (table.columns[index].name == column->name) {
      indexes.push_back(index);
      ++column;
    }
  }
  return fmt::format("{}", fmt::join(indexes, ","));
}

Columns parse_column_set_key(const StoredRelation& table, const std::string& key) {
  Columns columns;
  for (const std::string& text :
       key.empty() ? std::vector<std::string>() : split_string(key, ",")) {
    std::size_t index = table.columns.size();
    std::from_chars(text.data(), text.data() + text.size(), index);
    if (index >= table.columns.size()) {
      throw Error(fmt::format("{} has no column {}", table.relation.get_label(), text));
    }
    columns.push_back(table.columns[index]);
  }
  return columns;
}

TableVersions::Entry& TableVersions::get_entry(const Relation& table) {
  return entries_[table.render_name()];
}

/// A row's hash may depend on its text, and so on the settings.
std::string TableVersions::hash_definition(Session& session, const StoredRelation& table) {
  return compute_state_hash(get_detector(session).get_traits().has_stamps
                                ? table.definition + relations_.get_environment(session)->settings
                                : table.definition);
}

void TableVersions::load_facts(const std::string& name, TableFacts facts, bool is_sealed) {
  Entry& entry = entries_[name];
  if (facts.stamp == sealed_stamp) {
    facts.stamp.clear();
    entry.read_time = is_sealed ? std::optional<WriteTracker::Time>(0) : std::nullopt;
  }
  entry.facts = std::move(facts);
}

std::map<std::string, TableFacts> TableVersions::export_facts(Session& session) {
  const bool has_stamps = get_detector(session).get_traits().has_stamps;
  const std::scoped_lock lock(mutex_);
  std::map<std::string, TableFacts> exported;
  for (const auto& [name, entry] : entries_) {
    if (entry.facts.checksums.empty()) {
      continue;
    }
    TableFacts& facts = exported[name] = entry.facts;
    if (!has_stamps && entry.read_time &&
        is_fact_current(session, entry.facts.target, *entry.read_time)) {
      facts.stamp = sealed_stamp;
    }
  }
  return exported;
}

std::string TableVersions::get_stamp(Session& session, const StoredRelation& table) {
  if (!table.stamp.empty() || !get_detector(session).get_traits().has_stamps) {
    return table.stamp;
  }
  const bool has_triggers = relations_.get_environment(session)->has_triggers;
  {
    const std::scoped_lock lock(mutex_);
    const Entry& entry = get_entry(table.relation);
    if (entry.read_time && is_fact_current(session, entry.facts.target, *entry.read_time) &&
        (!has_triggers ||
         *entry.read_time == session.get_warehouse().get_write_tracker().get_time())) {
      return entry.facts.stamp;
    }
  }
  return refresh_stamp(session, table);
}

std::string TableVersions::refresh_stamp(Session& session, const StoredRelation& table) {
  const WriteTracker::Time read_time = get_read_time(session);
  std::string stamp = get_detector(session).read_stamp(session, table.relation);
  if (!stamp.empty()) {
    store_facts(session, table, {.stamp = stamp}, read_time);
  }
  return stamp;
}

TableFacts TableVersions::get_known_facts(Session& session, const StoredRelation& table,
                                          const std::string& stamp) {
  const std::string definition = hash_definition(session, table);
  const std::scoped_lock lock(mutex_);
  const Entry& entry = get_entry(table.relation);
  const bool is_current =
      !stamp.empty()
          ? entry.facts.stamp == stamp
          : entry.read_time && is_fact_current(session, entry.facts.target, *entry.read_time);
  return is_current && entry.facts.definition == definition ? entry.facts : TableFacts();
}

bool TableVersions::is_tracked(const Relation& table) {
  const std::scoped_lock lock(mutex_);
  return !get_entry(table).facts.checksums.empty();
}

std::optional<Checksum> TableVersions::find_checksum(Session& session, const StoredRelation& table,
                                                     const Columns& columns,
                                                     const std::string& stamp) {
  std::unique_lock lock(mutex_);
  std::mutex& scan_mutex = get_entry(table.relation).scan_mutex;
  lock.unlock();
  // A transaction may hold a lock for which that scan is waiting.
  const std::unique_lock scan_lock = session.is_in_transaction() && !stamp.empty()
                                         ? std::unique_lock<std::mutex>()
                                         : std::unique_lock(scan_mutex);
  const TableFacts facts = get_known_facts(session, table, stamp);
  if (const auto known = facts.checksums.find(get_column_set_key(table, columns));
      known != facts.checksums.end()) {
    return known->second;
  }
  if (columns.empty() && !facts.checksums.empty()) {
    return Checksum{.row_count = facts.checksums.begin()->second.row_count};
  }
  return scan_table(session, table, columns, stamp, [&] {
    return sum_changes(session, table, {&columns, 1}, get_all_rows(table)).front();
  });
}

std::optional<Checksum> TableVersions::scan_table(Session& session, const StoredRelation& table,
                                                  const Columns& columns, const std::string& stamp,
                                                  const std::function<Checksum()>& scan) {
  const WriteTracker::Time read_time = get_read_time(session);
  const Checksum checksum = scan();
  if (!stamp.empty() && refresh_stamp(session, table) != stamp) {
    return std::nullopt;
  }
  store_facts(session, table,
              {.stamp = stamp, .checksums = {{get_column_set_key(table, columns), checksum}}},
              read_time);
  return checksum;
}

void TableVersions::store_facts(Session& session, const StoredRelation& table, TableFacts facts,
                                WriteTracker::Time read_time) {
  facts.definition = hash_definition(session, table);
  facts.target = WriteTracker::get_target(table.relation);
  const WriteTracker& tracker = session.get_warehouse().get_write_tracker();
  const std::scoped_lock lock(mutex_);
  Entry& entry = get_entry(table.relation);
  if (facts.stamp.empty() && !tracker.is_unchanged_since(facts.target, read_time)) {
    return;
  }
  const bool is_same_version =
      entry.facts.definition == facts.definition &&
      (!facts.stamp.empty()
           ? entry.facts.stamp == facts.stamp
           : entry.read_time && tracker.is_unchanged_since(entry.facts.target, *entry.read_time));
  if (!is_same_version && !entry.facts.checksums.empty()) {
    entry.previous_facts = std::move(entry.facts);
  } else if (is_same_version && entry.facts.checksums.size() < max_column_set_count) {
    facts.checksums.merge(entry.facts.checksums);
  }
  if (has_same_rows(table, facts, entry.previous_facts)) {
    facts.checksums.merge(std::exchange(entry.previous_facts, {}).checksums);
  }
  entry.facts = std::move(facts);
  entry.read_time = read_time;
}

void TableVersions::store_shared_changes(const Relation& table, RowChanges changes) {
  const std::scoped_lock lock(mutex_);
  get_entry(table).shared_changes = std::move(changes);
}

std::optional<RowChanges> TableVersions::find_shared_changes(const Relation& table) {
  const std::scoped_lock lock(mutex_);
  return get_entry(table).shared_changes;
}

}  // namespace drumlin

#include "refresh/table_write.h"

#include <fmt/format.h>

#include <random>
#include <ranges>

#include "refresh/checksum_queries.h"

namespace drumlin {
namespace {

/// Bounds the memory of the rows that are kept for other nodes.
constexpr std::int64_t max_shared_row_count = 500'000;
/// Above this size, a checksum costs more than running a node whose batch is empty.
constexpr std::int64_t max_scanned_cell_count = 10'000'000;

ChangeDetector& get_detector(Session& session) {
  return *session.get_warehouse().get_change_detector();
}

/// Returns copies of `changes` that other sessions can read, if it is worth making them. Readers
/// find appended rows in the table itself.
std::optional<RowChanges> share_changes(Session& session, const StoredRelation& table,
                                        const RowChanges& changes) {
  const auto count_rows = [&](const std::string& rows) {
    return sum_changes(session, table, std::array{Columns()}, {.inserted = rows}).front().row_count;
  };
  if (get_detector(session).get_traits().has_stamps) {
    return std::nullopt;
  }
  const std::int64_t removed_count = count_rows(changes.removed);
  if (removed_count == 0 || removed_count + count_rows(changes.inserted) > max_shared_row_count) {
    return std::nullopt;
  }
  RowChanges shared{.removed = get_detector(session).share_rows(session, changes.removed)};
  shared.inserted = get_detector(session).share_rows(
      session, changes.inserted.empty() ? fmt::format("(select * from {} limit 0)", shared.removed)
                                        : changes.inserted);
  return shared;
}

}  // namespace

TableWrite::TableWrite(const RunScope& scope, Session& session, const Relation& table)
    : store_(scope.project.invocation.reuse ? scope.run_context->refresh_store.find_value()
                                            : nullptr),
      session_(session),
      name_(to_stored_name(session.get_dialect(), table)),
      start_time_(get_read_time(session)) {}

TableWrite::~TableWrite() {
  if (capture_) {
    session_.get_writes().set_interceptor(name_, nullptr);
  }
}

void TableWrite::begin_changes(const std::string& stamp) {
  stored_ = store_->get_relations().find_relation(session_, name_);
  if (stored_) {
    facts_ = store_->get_tables().get_known_facts(session_, *stored_, stamp);
  }
}

void TableWrite::begin_capture() {
  if (store_ == nullptr || get_detector(session_).get_traits().has_stamps) {
    return;
  }
  begin_changes("");
  if (stored_ && stored_->obstacle.empty() && !stored_->is_view() &&
      store_->get_tables().is_tracked(stored_->relation)) {
    capture_ = get_detector(session_).begin_capture(session_, *stored_);
  }
  if (capture_) {
    session_.get_writes().set_interceptor(
        name_, std::bind_front(&RowCapture::intercept_step, capture_.get()));
  }
}

void TableWrite::finish_capture() {
  if (!capture_) {
    return;
  }
  session_.get_writes().set_interceptor(name_, nullptr);
  if (std::optional<RowChanges> changes = std::exchange(capture_, nullptr)->finish_capture()) {
    record_changes(std::move(*changes));
  }
}

void TableWrite::record_changes(RowChanges changes) {
  facts_.checksums.erase(identity_key);
  std::vector<Columns> column_sets;
  for (const std::string& key : facts_.checksums | std::views::keys) {
    column_sets.push_back(parse_column_set_key(*stored_, key));
  }
  const std::vector<Checksum> differences = sum_changes(session_, *stored_, column_sets, changes);
  for (auto&& [checksum, difference] :
       std::views::zip(facts_.checksums | std::views::values, differences)) {
    checksum = checksum + difference;
  }
  changes_ = std::move(changes);
  is_recorded_ = true;
  if (session_.get_protocol().has_exclusive_locks()) {
    observe_relation();
  }
}

void TableWrite::record_replacement() {
  facts_ = {};
  changes_.reset();
  stored_ = nullptr;
  is_recorded_ = true;
  // Otherwise DDL is not part of the transaction, and the grants and comments are still to come.
  if (session_.get_protocol().has_exclusive_locks()) {
    observe_relation();
  }
}

void TableWrite::observe_relation() {
  ChangeDetector& detector = get_detector(session_);
  if (!stored_ || !stored_->stamp.empty()) {
    std::optional<StoredRelation> described = detector.describe_relation(session_, name_);
    stored_ = described ? std::make_shared<const StoredRelation>(std::move(*described)) : nullptr;
  }
  if (!stored_ || !stored_->obstacle.empty()) {
    stored_ = nullptr;
  } else if (!stored_->is_view() && detector.get_traits().has_stamps) {
    facts_.stamp = stored_->stamp.empty() ? detector.read_stamp(session_, name_) : stored_->stamp;
  } else if (!stored_->is_view() && !changes_) {
    facts_.checksums[get_column_set_key(*stored_, stored_->columns)] =
        sum_changes(session_, *stored_, {&stored_->columns, 1}, get_all_rows(*stored_)).front();
  }
  is_observed_ = true;
}

TableVersion TableWrite::identify_version(const StoredRelation& table) {
  const std::string key = get_column_set_key(table, table.columns);
  if (is_recorded_ && facts_.checksums.contains(key)) {
    return {.checksum = facts_.checksums.at(key)};
  }
  TableVersions& tables = store_->get_tables();
  const std::int64_t row_count = tables.find_checksum(session_, table, {}, "")->row_count;
  if (is_recorded_ && row_count * std::ssize(table.columns) > max_scanned_cell_count) {
    std::random_device random;
    const Checksum identity{.row_count = row_count,
                            .hash_sum = std::uniform_int_distribution<std::uint64_t>()(random)};
    facts_.checksums[identity_key] = identity;
    return {.stamp = identity_key, .checksum = identity};
  }
  facts_.checksums[key] = *tables.find_checksum(session_, table, table.columns, "");
  return {.checksum = facts_.checksums.at(key)};
}

void TableWrite::publish_facts() {
  if (is_recorded_ && !is_observed_) {
    is_recorded_ = try_optional_queries(session_, [&] { observe_relation(); });
  }
  if (!is_recorded_ || !stored_) {
    stored_ = nullptr;
    return;
  }
  // Only a hook or a macro can have written the table besides its own node.
  const WriteTracker::Time time = get_read_time(session_);
  if (!is_fact_current(session_, WriteTracker::get_wildcard_target(name_.identifier),
                       start_time_)) {
    if (!facts_.stamp.empty()) {
      store_->get_tables().store_facts(session_, *stored_, facts_, start_time_);
    }
    return;
  }
  store_->get_relations().store_relation(session_, stored_, time);
  if (!stored_->is_view()) {
    store_->get_tables().store_facts(session_, *stored_, facts_, time);
  }
  if (changes_) {
    try_optional_queries(session_, [&] {
      if (std::optional<RowChanges> shared = share_changes(session_, *stored_, *changes_)) {
        store_->get_tables().store_shared_changes(stored_->relation, std::move(*shared));
      }
    });
  }
}

TableVersion TableWrite::get_version() const {
  const auto checksum = facts_.checksums.find(get_column_set_key(*stored_, stored_->columns));
  return {.stamp = facts_.stamp,
          .checksum =
              checksum != facts_.checksums.end() ? std::optional(checksum->second) : std::nullopt};
}

}  // namespace drumlin

#include "refresh/input_tracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "refresh/checksum_queries.h"
#include "refresh/query_resolver.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// More rows than this are searched for only if they are a small part of their table.
constexpr std::int64_t small_row_count = 10'000;

ChangeDetector& get_detector(Session& session) {
  return *session.get_warehouse().get_change_detector();
}

[[noreturn]] void reject_concurrent_write(const StoredRelation& table) {
  throw Untrackable{table.relation.get_label() + " changed while it was read"};
}

std::string render_subquery(const std::string& rows) {
  return rows.empty() ? "" : fmt::format("(select * from {} as _drumlin_rows)", rows);
}

}  // namespace

InputTracker::InputTracker(Session& session, RefreshStore& store, QueryInput input,
                           const NodeState* previous, bool uses_checksums)
    : session_(session),
      store_(store),
      input_(std::move(input)),
      name_(input_.table->relation.render_name()),
      previous_state_(previous),
      uses_checksums_(uses_checksums) {
  if (previous != nullptr && previous->inputs.contains(name_)) {
    previous_ = previous->inputs.at(name_);
  }
}

const std::string& InputTracker::pin_stamp() {
  if (!stamp_) {
    stamp_ = store_.get_tables().get_stamp(session_, *input_.table);
  }
  return *stamp_;
}

const Checksum& InputTracker::get_checksum() {
  if (!checksum_) {
    checksum_ =
        !pin_stamp().empty() && *stamp_ == previous_.stamp && previous_.checksum
            ? previous_.checksum
            : store_.get_tables().find_checksum(session_, *input_.table, input_.columns, *stamp_);
  }
  if (!checksum_) {
    reject_concurrent_write(*input_.table);
  }
  return *checksum_;
}

bool InputTracker::has_changed() {
  if (!pin_stamp().empty() && *stamp_ == previous_.stamp) {
    return false;
  }
  return !previous_.checksum || get_checksum() != *previous_.checksum;
}

bool InputTracker::verify_changes(const RowChanges& changes) {
  const Checksum difference =
      sum_changes(session_, *input_.table, {&input_.columns, 1}, changes).front();
  return *previous_.checksum + difference == get_checksum();
}

/// Any guess is safe, because only the true changes lead from one checksum to the other.
const std::optional<RowChanges>& InputTracker::find_verified_changes() {
  if (std::exchange(has_searched_changes_, true) || !previous_.checksum) {
    return changes_;
  }
  const std::int64_t added_count = get_checksum().row_count - previous_.checksum->row_count;
  if (const auto shared = store_.get_tables().find_shared_changes(input_.table->relation);
      shared && verify_changes(*shared)) {
    changes_ = shared;
    const std::int64_t removed_count =
        -sum_changes(session_, *input_.table, std::array{Columns()}, {.removed = shared->removed})
             .front()
             .row_count;
    changed_row_count_ = 2 * removed_count + added_count;
  } else if (added_count > 0 &&
             added_count <= std::max(small_row_count, checksum_->row_count / 3)) {
    const std::string query = get_detector(session_).render_latest_rows(*input_.table, added_count);
    if (query.empty()) {
      return changes_;
    }
    RowChanges appended{.inserted = stage_internal_rows(session_, query)};
    if (verify_changes(appended)) {
      changes_ = std::move(appended);
      changed_row_count_ = added_count;
    }
  }
  return changes_;
}

InputChanges InputTracker::find_changed_rows() {
  using enum InputChanges::Kind;
  if (!has_changed()) {
    return {.kind = Unchanged,
            .table_row_count = previous_.checksum.value_or(Checksum()).row_count};
  }
  const std::optional<RowChanges>& changes = find_verified_changes();
  if (!changes) {
    return {.reason = fmt::format("the changed rows of {} are not known",
                                  input_.table->relation.get_label())};
  }
  InputChanges found{.kind = Rows,
                     .inserted_rows = render_subquery(changes->inserted),
                     .removed_rows = render_subquery(changes->removed),
                     .changed_row_count = changed_row_count_,
                     .table_row_count = get_checksum().row_count};
  found.rows = found.removed_rows.empty()
                   ? found.inserted_rows
                   : fmt::format("({} union all {})", found.inserted_rows, found.removed_rows);
  return found;
}

InputChanges InputTracker::find_changes(const TracingRequest& request) {
  InputChanges found = find_changed_rows();
  std::optional<Bucketing> bucketing = find_bucketing(request);
  if (found.kind != InputChanges::Kind::Unknown || !bucketing) {
    return found;
  }
  const std::optional<BucketSums> previous_sums = find_previous_sums(*bucketing);
  if (!previous_sums) {
    return found;
  }
  const auto bucket_count = static_cast<std::uint32_t>(previous_sums->size());
  const BucketSums sums = scan_sums(*bucketing, bucket_count);
  std::vector<std::uint32_t> changed = find_changed_buckets(*previous_sums, sums);
  if (changed.empty()) {
    return found;
  }
  const std::int64_t row_count = get_checksum().row_count;
  const std::int64_t used_count = std::max<std::int64_t>(
      std::ssize(changed), std::ranges::count_if(sums, [](std::uint64_t sum) { return sum != 0; }));
  const std::int64_t changed_row_count = row_count * std::ssize(changed) / used_count;
  return {.kind = InputChanges::Kind::Buckets,
          .render_filter =
              [detector = &get_detector(session_), type = bucketing->type,
               changed = std::move(changed), bucket_count](const std::string& value) {
                return detector->render_bucket_filter(
                    detector->render_bucket(value, type, bucket_count), changed, bucket_count);
              },
          .changed_row_count = changed_row_count,
          .table_row_count = row_count};
}

std::optional<InputTracker::Bucketing> InputTracker::find_bucketing(
    const TracingRequest& request) const {
  const StoredRelation& table = *input_.table;
  const auto is_read = [&](const std::string& name) {
    return std::ranges::contains(input_.columns, name, &Column::name);
  };
  const auto is_collated = [&](const std::string& name) {
    return table.collated_columns.contains(name);
  };
  if (request.table->relation.render_name() != name_ || request.columns.empty() ||
      !std::ranges::all_of(request.columns, is_read)) {
    return std::nullopt;
  }
  Bucketing bucketing;
  if (request.bucket_expression.empty() && !is_collated(request.columns.front())) {
    const Column& column = *find_column(table.columns, request.columns.front());
    bucketing = {.value = column.get_quoted_name(), .type = column.type};
  } else if (std::ranges::none_of(request.columns, is_collated) &&
             !contains_identifier(request.bucket_expression, "collate")) {
    bucketing.value = get_detector(session_).render_try(request.bucket_expression);
  } else {
    return std::nullopt;
  }
  bucketing.key = compute_state_hash(name_ + bucketing.value).substr(0, 16);
  return bucketing;
}

std::string InputTracker::get_bucket_id(const Bucketing& bucketing, const Checksum& checksum,
                                        std::size_t bucket_count) const {
  std::string columns;
  for (const Column& column : input_.columns) {
    columns += fmt::format("{} {},", column.get_quoted_name(), column.type);
  }
  return compute_state_hash(
      fmt::format("{} {} {} {} {}", bucketing.key, columns, format_checksum(checksum), bucket_count,
                  store_.get_relations().get_environment(session_)->settings));
}

std::optional<BucketSums> InputTracker::find_previous_sums(const Bucketing& bucketing) {
  if (!previous_.checksum || !previous_state_->bucket_ids.contains(bucketing.key)) {
    return std::nullopt;
  }
  std::optional<BucketSums> sums =
      store_.find_bucket_sums(session_, previous_state_->bucket_ids.at(bucketing.key));
  return sums && std::reduce(sums->begin(), sums->end()) == previous_.checksum->hash_sum
             ? sums
             : std::nullopt;
}

Checksum InputTracker::add_to_sums(Bucketing& bucketing, const RowChanges& changes,
                                   BucketSums& sums) {
  if (bucketing.type.name.empty()) {
    const std::string query = fmt::format("select {} from {}", bucketing.value, name_);
    // An error must not abort the node's transaction.
    bucketing.type =
        (can_recover_from_error(session_) ? session_.describe_query(query)
                                          : Session(session_.get_warehouse()).describe_query(query))
            .at(0)
            .type;
  }
  const std::string bucket = get_detector(session_).render_bucket(
      bucketing.value, bucketing.type, static_cast<std::uint32_t>(sums.size()));
  if (bucket.empty()) {
    throw Error(fmt::format("values of type {} cannot be hashed", bucketing.type));
  }
  return add_changes_to_buckets(session_, *input_.table, input_.columns, bucket, changes, sums);
}

BucketSums InputTracker::scan_sums(Bucketing& bucketing, std::size_t bucket_count) {
  BucketSums sums(bucket_count);
  const std::optional<Checksum> total = store_.get_tables().scan_table(
      session_, *input_.table, input_.columns, pin_stamp(),
      [&] { return add_to_sums(bucketing, get_all_rows(*input_.table), sums); });
  if (!total || checksum_.value_or(*total) != *total) {
    reject_concurrent_write(*input_.table);
  }
  checksum_ = total;
  const std::string& id = bucket_ids_[bucketing.key] =
      get_bucket_id(bucketing, *total, bucket_count);
  store_.store_bucket_sums(id, sums);
  return sums;
}

void InputTracker::record_sums(Bucketing& bucketing) {
  if (bucket_ids_.contains(bucketing.key)) {
    return;
  }
  const bool has_previous_sums =
      previous_.checksum && previous_state_->bucket_ids.contains(bucketing.key) &&
      store_.has_bucket_sums(previous_state_->bucket_ids.at(bucketing.key));
  if (has_previous_sums && !has_changed()) {
    bucket_ids_[bucketing.key] = previous_state_->bucket_ids.at(bucketing.key);
    return;
  }
  TableVersions& tables = store_.get_tables();
  const std::int64_t row_count =
      checksum_ ? checksum_->row_count
                : tables.find_checksum(session_, *input_.table, {}, pin_stamp())
                      .value_or(Checksum())
                      .row_count;
  const std::uint32_t bucket_count = choose_bucket_count(row_count);
  // Another node may have summed the same rows.
  if (checksum_ || tables.get_known_facts(session_, *input_.table, pin_stamp())
                       .checksums.contains(get_column_set_key(*input_.table, input_.columns))) {
    if (std::string id = get_bucket_id(bucketing, get_checksum(), bucket_count);
        store_.has_bucket_sums(id)) {
      bucket_ids_[bucketing.key] = std::move(id);
      return;
    }
  }
  std::optional<BucketSums> sums =
      has_previous_sums && find_verified_changes() ? find_previous_sums(bucketing) : std::nullopt;
  if (!sums || sums->size() * 4 < bucket_count) {
    scan_sums(bucketing, bucket_count);
    return;
  }
  add_to_sums(bucketing, *changes_, *sums);
  const std::string& id = bucket_ids_[bucketing.key] =
      get_bucket_id(bucketing, get_checksum(), sums->size());
  store_.store_bucket_sums(id, *sums);
}

void InputTracker::record_version(NodeState& state, std::span<const TracingRequest> requests) {
  for (const TracingRequest& request : requests) {
    if (std::optional<Bucketing> bucketing = find_bucketing(request)) {
      try_optional_queries(session_, [&] { record_sums(*bucketing); });
    }
  }
  state.bucket_ids.insert_range(bucket_ids_);
  state.inputs[name_] = {
      .stamp = pin_stamp(),
      .checksum = uses_checksums_ ? std::optional(get_checksum()) : std::nullopt};
}

bool InputTracker::is_consistent(WriteTracker::Time read_time) {
  const DetectionTraits traits = get_detector(session_).get_traits();
  if (traits.has_stamps) {
    // If a later write was read, the recorded stamp is one that the table never has again.
    return (traits.has_monotonic_stamps && !uses_checksums_) ||
           store_.get_tables().refresh_stamp(session_, *input_.table) == pin_stamp();
  }
  if (is_fact_current(session_, WriteTracker::get_target(input_.table->relation), read_time)) {
    return true;
  }
  // A transaction's queries all see one snapshot.
  return session_.is_in_transaction() &&
         store_.get_tables().find_checksum(session_, *input_.table, input_.columns, "") ==
             get_checksum();
}

}  // namespace drumlin

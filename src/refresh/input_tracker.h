#pragma once

#include <map>
#include <optional>
#include <string>

#include "refresh/input_changes.h"
#include "refresh/refresh_store.h"

namespace drumlin {

/// Compares one version of the columns that a node reads of a table with the version that the node
/// last read. Its functions throw Untrackable if the table changes meanwhile.
class InputTracker {
 public:
  /// `previous` is the node's state, or null if its logic or dependencies have changed. If
  /// `uses_checksums` is false, only stamps are compared.
  InputTracker(Session& session, RefreshStore& store, QueryInput input, const NodeState* previous,
               bool uses_checksums);

  const QueryInput& get_input() const { return input_; }
  void enable_checksums() { uses_checksums_ = true; }

  /// Fixes the version that the node will record. Call it before the node's query starts.
  const std::string& pin_stamp();
  bool has_changed();

  /// Returns the changed rows, with the kind Unchanged, Rows or Unknown. Sums no buckets.
  InputChanges find_changed_rows();
  InputChanges find_changes(const TracingRequest& request);

  /// Adds this version to `state`, with what the next run needs to answer `requests`. Those for
  /// other tables are ignored.
  void record_version(NodeState& state, std::span<const TracingRequest> requests);
  /// Whether the table is still in the recorded version, and was at `read_time`.
  bool is_consistent(WriteTracker::Time read_time);

 private:
  /// The buckets of one request.
  struct Bucketing {
    std::string key;  ///< Identifies the table and the expression.
    std::string value;
    DataType type;
  };

  const Checksum& get_checksum();
  const std::optional<RowChanges>& find_verified_changes();
  bool verify_changes(const RowChanges& changes);

  std::optional<Bucketing> find_bucketing(const TracingRequest& request) const;
  std::string get_bucket_id(const Bucketing& bucketing, const Checksum& checksum,
                            std::size_t bucket_count) const;
  std::optional<BucketSums> find_previous_sums(const Bucketing& bucketing);
  Checksum add_to_sums(Bucketing& bucketing, const RowChanges& changes, BucketSums& sums);
  BucketSums scan_sums(Bucketing& bucketing, std::size_t bucket_count);
  void record_sums(Bucketing& bucketing);

  Session& session_;
  RefreshStore& store_;
  QueryInput input_;
  std::string name_;
  const NodeState* previous_state_;
  TableVersion previous_;
  bool uses_checksums_;

  std::optional<std::string> stamp_;
  std::optional<Checksum> checksum_;
  bool has_searched_changes_ = false;
  std::optional<RowChanges> changes_;
  std::int64_t changed_row_count_ = 0;
  std::map<std::string, std::string> bucket_ids_;  ///< Of this version, by `Bucketing::key`.
};

}  // namespace drumlin

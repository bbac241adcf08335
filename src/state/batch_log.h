#pragma once

#include <optional>
#include <vector>

#include "planner/batches.h"
#include "state/records.h"

namespace drumlin {

/// Tracks the event time intervals for which a microbatch model's table is complete. Entries are
/// buffered in memory until they are saved, in the transaction of their batch.
class BatchLog {
 public:
  BatchLog(Session& session, Relation table);

  const IntervalSet& get_loaded_intervals() const { return loaded_intervals_; }
  /// The end of the latest batch that drumlin has written since the table was last built.
  std::optional<Instant> get_written_until() const { return written_until_; }

  /// Records that the table is rebuilt from scratch from `start`, so no earlier interval is
  /// pending.
  void mark_restarted(Instant start);
  /// Records that another tool has loaded `span`.
  void mark_preexisting(TimeWindow span);
  /// Records that `span` is missing until it is written.
  void mark_pending(TimeWindow span);

  /// Saves the buffered entries, and records that `written` contains the events up to `read_at`.
  /// Call `clear_unsaved_entries` after the transaction has committed.
  void save_entries(std::optional<TimeWindow> written, Instant read_at);
  void clear_unsaved_entries() {
    unsaved_records_.clear();
    record_count_ = 0;
  }

 private:
  Record make_entry(std::string_view action, TimeWindow span, Instant read_at = Instant());
  /// Records that give the current state whatever precedes them, so that compaction can delete
  /// that.
  std::vector<Record> make_checkpoint();
  void replay_record(const Record& record);
  void queue_record(Record record);

  Session& session_;
  Relation table_;
  IntervalSet loaded_intervals_;
  std::optional<Instant> written_until_;
  RecordSequence sequence_;
  std::size_t record_count_ = 0;  ///< Since the latest restart; 0 once this run has saved any.
  std::vector<Record> unsaved_records_;
};

/// The range of instants that the log can represent.
extern const TimeWindow all_time;

}  // namespace drumlin

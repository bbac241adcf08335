#include "state/batch_log.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "state/record_compaction.h"

namespace drumlin {
namespace {

constexpr std::string_view record_kind = "batch";

constexpr Instant get_year_start(int year) {
  return std::chrono::sys_days(std::chrono::year(year) / 1 / 1);
}

}  // namespace

constinit const TimeWindow all_time{.start = get_year_start(1), .end = get_year_start(9999)};

BatchLog::BatchLog(Session& session, Relation table) : session_(session), table_(std::move(table)) {
  for (const Record& record : read_records(session_, table_, record_kind)) {
    replay_record(record);
  }
}

void BatchLog::mark_restarted(Instant start) {
  queue_record(make_entry("restarted", {.start = all_time.start, .end = start}));
}
void BatchLog::mark_preexisting(TimeWindow span) { queue_record(make_entry("adopted", span)); }
void BatchLog::mark_pending(TimeWindow span) { queue_record(make_entry("owed", span)); }

void BatchLog::save_entries(std::optional<TimeWindow> written, Instant read_at) {
  // A checkpoint goes only with a batch, whose transaction excludes other writers of the table.
  const bool needs_checkpoint = written && record_count_ > retained_record_count;
  std::vector<Record> records = needs_checkpoint ? make_checkpoint() : unsaved_records_;
  if (written) {
    records.push_back(make_entry("written", *written, read_at));
  }
  add_records(session_, table_, record_kind, records);
}

Record BatchLog::make_entry(std::string_view action, TimeWindow span, Instant read_at) {
  return {
      .subject =
          fmt::format("{}/{}", format_iso_timestamp(span.start), format_iso_timestamp(span.end)),
      .detail = action == "written" ? fmt::format("{} {}", action, format_iso_timestamp(read_at))
                                    : std::string(action),
      .recorded_at = sequence_.allocate_time()};
}

std::vector<Record> BatchLog::make_checkpoint() {
  std::vector records = {make_entry("restarted", {.start = all_time.start, .end = all_time.start})};
  for (const TimeWindow& interval : loaded_intervals_.get_intervals()) {
    records.push_back(make_entry("adopted", interval));
  }
  if (written_until_) {
    records.push_back(
        make_entry("written", {.start = *written_until_, .end = *written_until_}, *written_until_));
  }
  return records;
}

void BatchLog::queue_record(Record record) {
  replay_record(record);
  unsaved_records_.push_back(std::move(record));
}

void BatchLog::replay_record(const Record& record) {
  const auto parse_bound = [&](const std::string& text) {
    if (const std::optional<Instant> parsed = parse_instant(text)) {
      return *parsed;
    }
    throw Error(
        fmt::format("a batch record of {} is corrupt: '{}'", table_.get_label(), record.subject))
        .with_hint(
            "delete the table's rows from _drumlin_records; it then resumes from its latest event");
  };
  const std::vector<std::string> bounds = split_string(record.subject, "/");
  const std::vector<std::string> words = split_string(record.detail, " ");
  const TimeWindow span{.start = parse_bound(bounds.front()), .end = parse_bound(bounds.back())};
  sequence_.observe_time(record.recorded_at);
  ++record_count_;
  if (words.front() == "restarted") {
    loaded_intervals_ = {};
    written_until_.reset();
    record_count_ = 0;
  }
  if (words.front() == "owed") {
    loaded_intervals_.remove_interval(span);
  } else if (words.front() == "written") {
    loaded_intervals_.add_interval(
        {.start = span.start, .end = std::min(span.end, parse_bound(words.back()))});
    written_until_ = std::max(written_until_.value_or(span.end), span.end);
  } else {
    loaded_intervals_.add_interval(span);
  }
}

}  // namespace drumlin

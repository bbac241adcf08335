#include "state/runs.h"

#include <algorithm>
#include <utility>

#include "state/record_compaction.h"
#include "state/records.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::string_view record_kind = "run";

}  // namespace

void record_run(Session& session, const Relation& table, const Invocation& invocation,
                const RowCounts& counts, bool is_rebuild) {
  Dict detail = counts.to_dict();
  if (is_rebuild) {
    detail.set_value("rebuild", true);
  }
  const Record record{
      .subject = invocation.id, .detail = to_json(detail), .recorded_at = get_current_time()};
  add_records(session, table, record_kind, {&record, 1});
}

RowCounts parse_run_counts(std::string_view detail) {
  Dict counts;
  if (detail.starts_with('{')) {
    counts = parse_json(detail).as_dict();
  } else {
    for (const std::string& phrase : split_string(detail, ", ")) {
      const std::vector<std::string> words = split_string(phrase, " ");
      counts.set_value(words.back(), parse_json(words.front()));
    }
  }
  const auto get_count = [&](std::string_view name) {
    return counts.contains(name) ? counts.get_value(name).as_int() : 0;
  };
  return {.inserted = get_count("inserted"),
          .updated = get_count("updated"),
          .deleted = get_count("deleted")};
}

bool is_rebuild_record(std::string_view detail) {
  return detail.starts_with('{') && parse_json(detail)["rebuild"].is_truthy();
}

std::optional<bool> find_run_outcome(Session& session, const Relation& table,
                                     std::string_view invocation_id, Instant invocation_start) {
  const std::vector<Record> records = read_records(session, table, record_kind);
  if (std::ranges::contains(records, invocation_id, &Record::subject)) {
    return true;
  }
  // The record would have a time from the same clock as `invocation_start`, which can be adjusted.
  constexpr std::chrono::minutes clock_tolerance(1);
  const auto later_count = std::ranges::count_if(records, [&](const Record& record) {
    return record.recorded_at >= invocation_start - clock_tolerance;
  });
  return std::cmp_less(later_count, retained_record_count) ? std::optional(false) : std::nullopt;
}

}  // namespace drumlin

#include "state/record_compaction.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "common/error.h"
#include "common/log.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::size_t compaction_threshold = 2 * retained_record_count;
constexpr std::size_t times_per_delete = 1000;

/// Whether a `loaded_file` record also describes the table, and so outlives its file's next record.
bool describes_table(const Record& record) {
  const Value detail = parse_json(record.detail);
  return detail["began_table"].is_truthy() || detail["untyped_columns"].is_truthy();
}

void delete_superseded_records(Session& session, const Relation& schema,
                               const std::string& recorded_name, const std::string& kind) {
  const Dialect& dialect = session.get_dialect();
  const std::vector<Instant> times =
      find_superseded_times(kind, read_named_records(session, schema, recorded_name, kind));
  for (const auto chunk : times | std::views::chunk(times_per_delete)) {
    std::vector<std::string> literals;
    for (const Instant time : chunk) {
      literals.push_back(dialect.render_timestamp(time));
    }
    session.execute_step(dialect.render_step(DeleteRows{
        .table = get_records_table(dialect, schema),
        .condition = fmt::format("table_name = {} and kind = {} and recorded_at in ({})",
                                 dialect.render_literal(recorded_name),
                                 dialect.render_literal(kind), join_strings(literals, ", "))}));
  }
}

}  // namespace

std::vector<Instant> find_superseded_times(std::string_view kind, std::span<const Record> records) {
  const bool keeps_latest = std::ranges::contains(
      std::to_array<std::string_view>({"history", "logic", "run", "snapshot"}), kind);
  std::set<Instant> superseded_times;
  std::set<Instant> retained_times;
  std::set<std::string_view> later_subjects;
  std::size_t later_count = 0;
  bool has_later_restart = false;
  for (const Record& record : records | std::views::reverse) {
    bool is_superseded = keeps_latest && later_count >= retained_record_count;
    if (kind == "batch") {
      is_superseded = has_later_restart;
      has_later_restart |= record.detail == "restarted";
    } else if (kind == "loaded_file") {
      is_superseded = !later_subjects.insert(record.subject).second && !describes_table(record);
    }
    (is_superseded ? superseded_times : retained_times).insert(record.recorded_at);
    ++later_count;
  }
  std::vector<Instant> times;
  std::ranges::set_difference(superseded_times, retained_times, std::back_inserter(times));
  return times;
}

void compact_records(Session& session, const Relation& schema) {
  // Each loaded file needs one record, however many files there are.
  const std::string query = fmt::format(
      "select table_name, kind from {} group by table_name, kind having count(*) - "
      "count(distinct case when kind = 'loaded_file' then subject end) > {}",
      get_records_table(session.get_dialect(), schema).render_name(), compaction_threshold);
  try {
    for (const List& row : session.execute_sql(query).rows) {
      delete_superseded_records(session, schema, row[0].to_str(), row[1].to_str());
    }
  } catch (const Error& error) {
    if (error.kind != ErrorKind::Database || session.is_cancelled() ||
        session.get_connection().is_disconnected()) {
      throw;
    }
    emit_event({.level = Level::Debug, .message = "records were not compacted: " + error.message});
  }
}

}  // namespace drumlin

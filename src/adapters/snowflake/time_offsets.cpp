#include "adapters/snowflake/time_offsets.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "value/python/datetime.h"
#include "value/python/python_library.h"

namespace drumlin {

void restore_time_offsets(Login& login, QueryResult& result) {
  std::vector<std::size_t> column_indexes;
  std::vector<std::string> expressions;
  for (std::size_t i = 0; i < result.columns.size(); ++i) {
    if (result.columns[i].type.name.starts_with("TIMESTAMP_TZ") &&
        std::ranges::any_of(result.rows, [&](const List& row) { return row[i].has_value(); })) {
      column_indexes.push_back(i);
      expressions.push_back(
          fmt::format("${0}, datediff(minute, convert_timezone('UTC', ${0})::timestamp_ntz, "
                      "${0}::timestamp_ntz)",
                      i + 1));
    }
  }
  if (column_indexes.empty()) {
    return;
  }
  const QueryResult scanned = login.execute_logged_statement(
      fmt::format("select {} from table(result_scan(last_query_id())) limit {}",
                  join_strings(expressions, ", "), result.rows.size()));
  for (std::size_t i = 0; i < column_indexes.size(); ++i) {
    // RESULT_SCAN does not guarantee the order of rows, so offsets are matched by instant.
    std::multimap<Instant, std::chrono::minutes> offsets;
    for (const List& row : scanned.rows) {
      if (const std::optional<Instant> instant = to_instant(row[2 * i])) {
        offsets.emplace(*instant, row[(2 * i) + 1].as_int());
      }
    }
    for (List& row : result.rows) {
      Value& cell = row[column_indexes[i]];
      const std::optional<Instant> instant = to_instant(cell);
      const auto match = instant ? offsets.lower_bound(*instant) : offsets.end();
      if (match != offsets.end() && match->first == instant) {
        if (match->second.count() != 0) {
          cell = make_datetime_in_zone(match->first, make_timezone(match->second));
        }
        offsets.erase(match);
      }
    }
  }
}

}  // namespace drumlin

#include "refresh/checksum_queries.h"

#include <fmt/format.h>

#include "adapter/session.h"
#include "common/error.h"
#include "common/log.h"

namespace drumlin {
namespace {

/// The sum is returned as text, because it needs more than 64 bits.
std::string render_hash_sum(Session& session, const StoredRelation& table, const Columns& columns) {
  return columns.empty()
             ? "'0'"
             : fmt::format(
                   "cast(coalesce(sum({}), 0) as varchar)",
                   session.get_warehouse().get_change_detector()->render_row_hash(table, columns));
}

/// Selects a sign, a row count and `values` from each side of `changes`.
std::vector<List> aggregate_changes(Session& session, const RowChanges& changes,
                                    const std::string& values, std::string_view grouping = "") {
  std::vector<std::string> queries;
  for (const auto& [sign, rows] :
       {std::pair(1, &changes.inserted), std::pair(-1, &changes.removed)}) {
    if (!rows->empty()) {
      queries.push_back(fmt::format("select {}, count(*), {} from {} as _drumlin_rows{}", sign,
                                    values, *rows, grouping));
    }
  }
  return queries.empty() ? std::vector<List>()
                         : session.execute_sql(join_strings(queries, "\nunion all ")).rows;
}

Checksum read_signed_checksum(const List& row, std::size_t sum_index) {
  const auto sign = static_cast<std::int64_t>(row[0].as_float());
  return {
      .row_count = sign * static_cast<std::int64_t>(row[1].as_float()),
      .hash_sum = static_cast<std::uint64_t>(sign) * parse_hash_sum(row[sum_index].as_string())};
}

}  // namespace

RowChanges get_all_rows(const StoredRelation& table) {
  return {.inserted = table.relation.render_name()};
}

std::vector<Checksum> sum_changes(Session& session, const StoredRelation& table,
                                  std::span<const Columns> column_sets, const RowChanges& changes) {
  std::vector<Checksum> checksums(column_sets.size());
  if (column_sets.empty()) {
    return checksums;
  }
  std::vector<std::string> sums;
  for (const Columns& columns : column_sets) {
    sums.push_back(render_hash_sum(session, table, columns));
  }
  for (const List& row : aggregate_changes(session, changes, join_strings(sums, ", "))) {
    for (std::size_t index = 0; index < checksums.size(); ++index) {
      checksums[index] = checksums[index] + read_signed_checksum(row, 2 + index);
    }
  }
  return checksums;
}

Checksum add_changes_to_buckets(Session& session, const StoredRelation& table,
                                const Columns& columns, const std::string& bucket,
                                const RowChanges& changes, BucketSums& sums) {
  Checksum total;
  const std::string values =
      fmt::format("{}, {}", bucket, render_hash_sum(session, table, columns));
  for (const List& row : aggregate_changes(session, changes, values, " group by 3")) {
    const Checksum part = read_signed_checksum(row, 3);
    sums.at(static_cast<std::size_t>(row[2].as_float())) += part.hash_sum;
    total = total + part;
  }
  return total;
}

/// A savepoint has no lasting effect, unlike the setting that another warehouse needs.
bool can_recover_from_error(const Session& session) {
  const std::string_view setup = session.get_dialect().get_capabilities().error_recovery_setup_sql;
  return !session.is_in_transaction() || setup.empty() || setup.starts_with("savepoint");
}

bool try_optional_queries(Session& session, const std::function<void()>& action) {
  const Capabilities capabilities = session.get_dialect().get_capabilities();
  const bool is_in_transaction = session.is_in_transaction();
  if (is_in_transaction && can_recover_from_error(session) &&
      !capabilities.error_recovery_setup_sql.empty()) {
    session.execute_sql(capabilities.error_recovery_setup_sql, 0);
  }
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (session.is_cancelled() || session.get_connection().is_disconnected()) {
      throw;
    }
    emit_event({.level = Level::Debug, .message = "changes are not tracked: " + error.message});
    if (is_in_transaction) {
      try {
        session.execute_sql(capabilities.error_recovery_sql, 0);
      } catch (const Error&) {
        throw Error(error);
      }
    }
    return false;
  }
}

}  // namespace drumlin

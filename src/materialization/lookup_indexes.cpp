#include "materialization/lookup_indexes.h"

#include <fmt/format.h>

#include <utility>

#include "common/error.h"
#include "common/log.h"

namespace drumlin {

LookupIndexes::LookupIndexes(Session& session, Relation table)
    : session_(session),
      table_(std::move(table)),
      dialect_(dynamic_cast<const LookupIndexDialect*>(&session.get_dialect())) {}

void LookupIndexes::create_indexes(const Columns& key_columns, const Columns& range_columns) {
  if (!is_supported()) {
    return;
  }
  if (!key_columns.empty()) {
    indexes_.push_back(dialect_->render_lookup_index(table_, key_columns));
  }
  for (const Column& column : range_columns) {
    indexes_.push_back(dialect_->render_range_index(table_, column));
  }
  for (const LookupIndexSql& index : indexes_) {
    session_.execute_sql(index.create, 0);
  }
}

void LookupIndexes::prepare_for_batch(const std::string& rows, std::int64_t row_count) {
  // The planner uses an index only if it has statistics, and the first batches may be tiny.
  if (written_row_count_ >= next_statistics_row_count_) {
    constexpr std::int64_t growth_factor = 32;
    next_statistics_row_count_ = (written_row_count_ + row_count + 1) * growth_factor;
    for (const LookupIndexSql& index : indexes_) {
      if (!index.update_statistics.empty()) {
        session_.execute_sql(index.update_statistics, 0);
      }
    }
  }
  written_row_count_ += row_count;
  for (const LookupIndexSql& index : indexes_) {
    if (!index.refresh.empty()) {
      session_.execute_sql(index.refresh, 0);
    }
    if (row_count > 0 && !index.oversized_condition.empty() &&
        !session_
             .execute_sql(fmt::format("select 1 from {} as batch where {} limit 1", rows,
                                      index.oversized_condition))
             .rows.empty()) {
      session_.execute_sql(index.drop, 0);
    }
  }
}

void LookupIndexes::drop_indexes() {
  for (const LookupIndexSql& index : std::exchange(indexes_, {})) {
    if (!session_.is_cancelled()) {
      session_.execute_sql(index.drop, 0);
      continue;
    }
    try {
      Session(session_.get_warehouse()).execute_sql(index.drop, 0);
    } catch (const Error& error) {
      emit_event({.level = Level::Debug, .message = error.message});  // The run is ending anyway.
    }
  }
}

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <string>

#include "compiler/node_run.h"
#include "materialization/key_rules.h"
#include "materialization/table_writer.h"
#include "planner/strategies.h"

namespace drumlin {

/// Throws if the model's incremental settings are invalid. Sends no query.
IncrementalSettings read_incremental_settings(const Project& project, Session& session,
                                              const Node& node);

/// Throws if `settings` name a column that is not in `columns`.
void check_named_columns(const ModelConfig& config, const IncrementalSettings& settings,
                         const Columns& columns);

/// Adds the warnings of `check_merge_column_names` to the node's notes, if its strategy is merge.
void report_merge_column_names(const ModelConfig& config, Notes& notes,
                               const IncrementalSettings& settings, const Columns& batch,
                               const Columns& stored = {});

/// The `stored` columns that a batch may omit although `on_schema_change` is `ignore`: those that
/// the merge does not update. They are null in new rows.
Columns find_optional_columns(const ModelConfig& config, const IncrementalSettings& settings,
                              const Columns& stored);

/// Evolves the stored table's schema to accept `batch`, and adds a note for each change.
EvolvedSchema evolve_schema_for_batch(NodeRun& run, const TableWriter& writer,
                                      const IncrementalSettings& settings, const StagedTable& batch,
                                      const Columns& batch_columns);

/// The row count of `existing`, which a full refresh is about to replace; 0 unless it is a table.
std::int64_t count_replaced_rows(Session& session, const std::optional<Relation>& existing);

/// Adds a note if a full refresh deleted more rows than it inserted.
void report_lost_rows(Notes& notes, const RowCounts& counts);

/// Publishes a staged batch by the model's strategy.
RowCounts apply_strategy(NodeRun& run, const TableWriter& writer,
                         const IncrementalSettings& settings, const StagedTable& batch,
                         const BatchWrite& write);

}  // namespace drumlin

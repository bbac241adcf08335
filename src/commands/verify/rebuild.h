#pragma once

#include <string>
#include <vector>

#include "materialization/strategy.h"

namespace drumlin {

/// What a full refresh of an incremental model would store.
class ModelRebuild {
 public:
  /// Compiles the model, once for each batch of a microbatch model, and runs its `sql_header`.
  ModelRebuild(NodeRun& run, const IncrementalSettings& settings);

  const Columns& get_columns() const { return columns_; }
  /// Whether the query reads the model's table even in a full refresh.
  bool is_self_referencing() const { return is_self_referencing_; }

  /// Stages the query's rows in a temporary table. A nonempty `filter` restricts the rows. If
  /// `required_columns` is not empty, other columns may be omitted.
  StagedTable evaluate_query(std::string_view suffix, const std::string& filter,
                             const Columns& required_columns = {}) const;

  /// Applies the key rules to `rows` from `evaluate_query`: throws for invalid keys, or keeps the
  /// latest row of each key.
  StagedTable apply_key_rules(StagedTable rows) const;

 private:
  void compile_batches();
  StagedTable remove_superseded_rows(const StagedTable& rows) const;

  NodeRun& run_;
  const IncrementalSettings& settings_;
  std::vector<std::string> queries_;
  Columns columns_;
  bool is_self_referencing_ = false;
};

}  // namespace drumlin

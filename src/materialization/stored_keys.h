#pragma once

#include <string>
#include <string_view>

#include "materialization/key_rules.h"
#include "materialization/schema_evolution.h"

// Comparing a batch's keys with those of the stored table.
namespace drumlin {

/// A staged batch, after the table's schema has been evolved to accept it.
struct PreparedBatch {
  StagedTable staged;
  Columns columns;  ///< Those of `staged`.
  EvolvedSchema evolved;

  KeyedRows get_keyed_rows() const {
    return {.from = evolved.rows, .columns = evolved.shared, .row_count = staged.row_count};
  }
};

/// If a column of `key` has a collation in the batch or in the node's table, restages the batch
/// with the table's collations, so that every later comparison uses those. Returns true if it did.
bool apply_stored_collations(Session& session, const Node& node, const Key& key,
                             PreparedBatch& batch);

/// Validates the keys again if the table's types or collations may make different values of the
/// batch equal. `analysis` describes the batch as it was staged.
KeyAnalysis validate_stored_keys(NodeRun& run, const KeyRules& rules, KeyAnalysis analysis,
                                 PreparedBatch& batch);

/// The condition that the row `stored` has a later value in `order` than the row `incoming`. Null
/// is earlier than any value.
std::string render_is_later(const Column& order, std::string_view stored,
                            std::string_view incoming);

/// Notes that `row_count` rows were skipped because stored rows have later values in `order`.
void report_superseded_rows(Notes& notes, std::int64_t row_count, const Column& order);

/// Restages the batch without the rows whose `key` has a stored row that is later by the column
/// `order_name`, and returns their number. Only stored rows that satisfy `stored_filter` count.
std::int64_t discard_superseded_rows(Session& session, const Node& node, Notes& notes,
                                     const Key& key, const std::string& order_name,
                                     PreparedBatch& batch, std::string_view stored_filter = "true");

}  // namespace drumlin

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planner/node_plan.h"
#include "planner/schema_change.h"

// Validates `delete_when`, `source_history` and `renamed_from`, which are settings under `meta`.
namespace drumlin {

/// A documented column that has `meta.renamed_from`.
struct RenamedColumn {
  std::string old_name;
  std::string new_name;
  bool is_quoted = false;  ///< Whether the letter case of `new_name` is significant.
};

/// Whether `materialization` keeps its stored rows from one run to the next.
bool keeps_stored_rows(std::string_view materialization);

/// Throws if a `renamed_from` is malformed, or if its name is also in use as another old or new
/// name.
std::vector<RenamedColumn> read_renamed_columns(const Node& node);

/// Throws if a batch has a renamed column only under its old name. `diff` compares the batch with a
/// table that has the new name.
void reject_old_column_names(const Node& node, const ColumnDiff& diff);

/// Returns an error if one of the settings is malformed, misspelled, outside `meta`, or on a node
/// that does not support it.
std::optional<Error> find_meta_settings_error(const Node& node, const ModelConfig& config,
                                              const ObservedState& state);

}  // namespace drumlin

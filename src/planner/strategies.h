#pragma once

#include <string>
#include <vector>

#include "common/note.h"
#include "planner/key.h"
#include "project/model_config.h"
#include "sql/step.h"

// The incremental strategies: each turns a staged batch into the steps that publish it.
namespace drumlin {

/// A batch that is ready to be written to `table`.
struct BatchWrite {
  Relation table;
  std::string source;  ///< A relation or a parenthesized query.
  Columns columns;     ///< Those that the table and the source share.
  Key key;
  bool may_have_duplicate_keys = true;  ///< False if the batch's keys are known to be unique.
  std::vector<std::string> predicates;  ///< Limit the stored rows that can be replaced.
  std::string window_condition{};  ///< For a microbatch: selects the stored rows of its window.
};

std::vector<Step> plan_append(const BatchWrite& write);

/// Deletes all the stored rows of each key in the batch. The key must not be empty.
DeleteMatches plan_key_deletion(const Syntax& syntax, const BatchWrite& write);

/// Replaces all the stored rows of each key in the batch. With no key it appends.
std::vector<Step> plan_delete_insert(const Syntax& syntax, const BatchWrite& write);

/// Updates the stored row of each key and inserts the other rows, according to the `merge_*`
/// settings.
std::vector<Step> plan_merge(const Syntax& syntax, const BatchWrite& write,
                             const MergeConfig& config);

/// Replaces the partitions that occur in the batch, or with no partitions every row.
std::vector<Step> plan_overwrite(const Syntax& syntax, BatchWrite write, Key partitions);

/// Replaces the stored rows that satisfy `window_condition`, and those of the batch's keys.
std::vector<Step> plan_window_replacement(const Syntax& syntax, const BatchWrite& write);

/// Returns `partition_by`, or no partitions if `meta.overwrite` is `all`.
PartitionConfig get_overwritten_partitions(const ModelConfig& config);

/// Returns the key of `get_overwritten_partitions` over `columns`. Throws if it names an unknown
/// column, or has an invalid granularity.
Key resolve_partition_key(const ModelConfig& config, const Columns& columns);

/// Throws if the `merge_*` settings prevent a match from updating `column`, which `setting` names.
void require_updated_column(const MergeConfig& config, const Columns& columns,
                            std::string_view setting, const Column& column);

/// True if a clause of `merge_clauses` applies to the stored rows that the batch lacks.
bool has_clause_for_absent_rows(const MergeConfig& config);

/// Throws if the `merge_*` settings conflict, or assign an expression to an unknown column.
void check_merge_columns(const MergeConfig& config, const Columns& columns);

/// Returns a warning for each unknown name among the columns to update or exclude, and throws if it
/// resembles a column. An excluded column may be in `stored` and absent from `batch`.
Notes check_merge_column_names(const MergeConfig& config, const Columns& batch,
                               const Columns& stored);

/// Returns the `columns` that the `merge_*` settings prevent a match from updating.
Columns find_columns_not_updated(const MergeConfig& config, const Columns& columns);

/// Returns the `columns` that a merge does not update, or sets to something other than the batch's
/// value.
Columns find_unmerged_columns(const MergeConfig& config, const Columns& columns);

}  // namespace drumlin

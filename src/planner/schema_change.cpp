#include "planner/schema_change.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

void reject_schema_change(const Relation& table, const ColumnDiff& diff) {
  std::vector<std::string> changes;
  for (const Column& column : diff.added) {
    changes.push_back(fmt::format("{} is new", column.name));
  }
  for (const Column& column : diff.removed) {
    changes.push_back(fmt::format("{} was removed", column.name));
  }
  for (const ColumnPair& pair : diff.shared) {
    if (has_type_change(pair)) {
      changes.push_back(fmt::format("{} changed from {} to {}", pair.stored.name, pair.stored.type,
                                    pair.batch.type));
    }
  }
  if (!changes.empty()) {
    throw Error(fmt::format("on_schema_change is 'fail', and the source and target schemas of {} "
                            "are out of sync: {}",
                            table.get_label(), join_strings(changes, "; ")))
        .with_kind(ErrorKind::Compilation)
        .with_hint("use append_new_columns or sync_all_columns, or rebuild with --full-refresh")
        .with_code(ErrorCode::SchemaChanged);
  }
}

}  // namespace

bool has_type_change(const ColumnPair& pair) {
  return pair.stored.type != pair.batch.type && (pair.stored.type.category != TypeCategory::Text ||
                                                 pair.batch.type.category != TypeCategory::Text);
}

void ColumnDiff::allow_missing_columns(const Columns& columns) {
  std::erase_if(removed,
                [&](const Column& column) { return std::ranges::contains(columns, column); });
}

ColumnDiff diff_columns(const Columns& stored, const Columns& batch) {
  ColumnDiff diff;
  std::vector<bool> matched(batch.size());
  for (const Column& column : stored) {
    const Column* counterpart = find_column(batch, column.name);
    // If names differ only in case, each is paired with its exact match.
    if (counterpart != nullptr && find_column(stored, counterpart->name) == &column) {
      diff.shared.push_back({.stored = column, .batch = *counterpart});
      matched[static_cast<std::size_t>(counterpart - batch.data())] = true;
    } else {
      diff.removed.push_back(column);
    }
  }
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (!matched[i]) {
      diff.added.push_back(batch[i]);
    }
  }
  return diff;
}

std::vector<Step> plan_column_changes(const Relation& table, const ColumnDiff& diff,
                                      OnSchemaChange policy) {
  if (policy == OnSchemaChange::Fail) {
    reject_schema_change(table, diff);
  }
  if (policy == OnSchemaChange::Ignore && !diff.removed.empty()) {
    throw Error(fmt::format("the query no longer gives {}, which {} stores",
                            join_strings(get_column_names(diff.removed), ", "), table.get_label()))
        .with_hint(
            "select it again, or set on_schema_change to append_new_columns to keep its old "
            "values, or to sync_all_columns to drop it")
        .with_code(ErrorCode::SchemaChanged);
  }
  std::vector<Step> steps;
  if (policy == OnSchemaChange::Ignore) {
    return steps;
  }
  for (const Column& column : diff.added) {
    steps.emplace_back(AddColumn{.table = table, .column = column});
  }
  if (policy == OnSchemaChange::SyncAllColumns) {
    for (const Column& column : diff.removed) {
      steps.emplace_back(DropColumn{.table = table, .column = column});
    }
  }
  return steps;
}

}  // namespace drumlin

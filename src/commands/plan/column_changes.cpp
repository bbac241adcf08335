#include "commands/plan/column_changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "planner/lossless_cast.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

using enum ColumnChange::Kind;

std::vector<ColumnChange> list_added_and_removed_columns(const ColumnDiff& diff,
                                                         ColumnChange::Kind added_kind,
                                                         ColumnChange::Kind removed_kind) {
  std::vector<ColumnChange> changes;
  changes.reserve(diff.added.size() + diff.removed.size());
  for (const Column& column : diff.added) {
    changes.push_back({.kind = added_kind, .name = column.name, .new_type = column.type.name});
  }
  for (const Column& column : diff.removed) {
    changes.push_back({.kind = removed_kind, .name = column.name, .old_type = column.type.name});
  }
  return changes;
}

}  // namespace

std::vector<ColumnChange> predict_incremental_column_changes(const Syntax& syntax,
                                                             const ColumnDiff& diff,
                                                             OnSchemaChange policy) {
  std::vector<ColumnChange> changes =
      list_added_and_removed_columns(diff, policy == OnSchemaChange::Ignore ? Exclude : Add,
                                     policy == OnSchemaChange::SyncAllColumns ? Drop : Keep);
  for (const ColumnPair& pair : diff.shared) {
    if (!has_type_change(pair)) {
      continue;
    }
    const DataType& stored = pair.stored.type;
    const DataType& incoming = pair.batch.type;
    if (!is_lossless_cast(incoming, stored)) {
      const std::optional<DataType> wider = find_wider_type(syntax, stored, incoming);
      changes.push_back({.kind = wider ? Widen : Incompatible,
                         .name = pair.stored.name,
                         .old_type = pair.stored.type.name,
                         .new_type = wider ? wider->name : pair.batch.type.name});
    }
  }
  return changes;
}

std::vector<ColumnChange> predict_rebuild_column_changes(const ColumnDiff& diff) {
  std::vector<ColumnChange> changes = list_added_and_removed_columns(diff, Add, Drop);
  for (const ColumnPair& pair : diff.shared) {
    if (has_type_change(pair)) {
      changes.push_back({.kind = Retype,
                         .name = pair.stored.name,
                         .old_type = pair.stored.type.name,
                         .new_type = pair.batch.type.name});
    }
  }
  return changes;
}

Columns apply_column_changes(const Syntax& syntax, Columns columns,
                             const std::vector<ColumnChange>& changes) {
  for (const ColumnChange& change : changes) {
    const auto column = std::ranges::find(columns, change.name, &Column::name);
    if (change.kind == Add) {
      columns.push_back(syntax.make_column(change.name, change.new_type));
    } else if (change.kind == Drop) {
      columns.erase(column);
    } else if (change.kind == Widen) {
      column->type = syntax.parse_type(change.new_type);
    }
  }
  return columns;
}

std::string render_placeholder(const Syntax& syntax, const Columns& columns) {
  std::vector<std::string> values;
  values.reserve(columns.size());
  for (const Column& column : columns) {
    values.push_back(fmt::format("{} as {}",
                                 syntax.render_exact_cast("null", column.type, column.type),
                                 column.get_quoted_name()));
  }
  return fmt::format("select {} limit 0", join_strings(values, ", "));
}

}  // namespace drumlin

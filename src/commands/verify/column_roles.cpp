#include "commands/verify/column_roles.h"

#include <fmt/format.h>

#include <algorithm>

#include "planner/table_diff_queries.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

std::string_view get_exclusion_reason(const Volatility& volatility) {
  if (volatility.uses_current_time) {
    return "depends on the current time";
  }
  if (volatility.uses_random) {
    return "changes each time the query runs";
  }
  if (volatility.uses_rendered_value) {
    return "depends on the time of the run or on its invocation id";
  }
  return volatility.reads_volatile_column ? "depends on when a parent's row was written" : "";
}

bool references_column(const KeyPart& part, const Column& column) {
  return equals_ignoring_case(part.source_text, column.name) ||
         contains_identifier(part.source_text, column.name);
}

/// If the strategy ignores `unique_key`, that setting is not validated, so it is used only if all
/// of its parts are in `columns`.
Key get_declared_key(const ModelConfig& config, const IncrementalSettings& settings,
                     const Columns& columns) {
  if (!settings.keys.key.empty()) {
    return settings.keys.key;
  }
  Key key = parse_key(config.unique_key);
  const auto is_column = [&](const KeyPart& part) {
    return find_column(columns, as_identifier(part.source_text).value_or(part.source_text)) !=
           nullptr;
  };
  return std::ranges::all_of(key, is_column) ? key : Key();
}

}  // namespace

bool ColumnRoles::is_excluded(std::string_view name) const {
  return std::ranges::any_of(excluded, [&](const ExcludedColumn& column) {
    return equals_ignoring_case(column.name, name);
  });
}

bool ColumnRoles::is_key_column(const Column& column) const {
  return std::ranges::any_of(key, [&](const KeyPart& part) {
    return equals_ignoring_case(as_identifier(part.source_text).value_or(part.source_text),
                                column.name);
  });
}

ColumnRoles assign_column_roles(const ModelConfig& config, const IncrementalSettings& settings,
                                const Columns& stored, const Columns& rebuilt,
                                const std::vector<Volatility>& volatility) {
  const OnSchemaChange policy = settings.on_schema_change;
  const ColumnDiff diff = diff_columns(stored, rebuilt);
  ColumnRoles roles{.key = get_declared_key(config, settings, stored),
                    .key_is_unique = !settings.keys.key.empty() &&
                                     settings.keys.duplicate_policy == DuplicateKeyPolicy::Reject,
                    .unstored = diff.added,
                    .adds_columns = policy == OnSchemaChange::AppendNewColumns ||
                                    policy == OnSchemaChange::SyncAllColumns};
  if (settings.strategy == Strategy::Merge && !settings.keys.key.empty()) {
    roles.preserved = find_unmerged_columns(config.incremental.merge, rebuilt);
  }
  for (std::size_t i = 0; i < rebuilt.size(); ++i) {
    const auto references_volatile_column = [&](const KeyPart& part) {
      return references_column(part, rebuilt[i]);
    };
    if (volatility[i].is_volatile() && std::erase_if(roles.key, references_volatile_column) > 0) {
      roles.key_is_unique = false;
    }
  }
  for (std::size_t i = 0; i < rebuilt.size(); ++i) {
    const Column& column = rebuilt[i];
    const std::string_view reason = std::ranges::contains(roles.preserved, column)
                                        ? "a merge does not update it"
                                        : get_exclusion_reason(volatility[i]);
    if (!reason.empty() && !roles.is_key_column(column)) {
      roles.excluded.push_back({.name = column.name, .reason = reason});
    } else if (volatility[i].depends_on_row_order && column.type.category == TypeCategory::Float) {
      roles.approximate.push_back(column);
    }
  }
  if (policy != OnSchemaChange::AppendNewColumns) {
    roles.obsolete = diff.removed;
    return roles;
  }
  for (const Column& column : diff.removed) {
    roles.excluded.push_back({.name = column.name, .reason = "the query no longer returns it"});
  }
  return roles;
}

std::vector<std::string> describe_excluded_columns(const ColumnRoles& roles) {
  std::vector<std::string> notes;
  std::vector<ExcludedColumn> remaining = roles.excluded;
  while (!remaining.empty()) {
    const std::string_view reason = remaining.front().reason;
    std::vector<std::string> names;
    for (const ExcludedColumn& column : remaining) {
      if (column.reason == reason) {
        names.push_back(column.name);
      }
    }
    notes.push_back(fmt::format("excluded {} ({})", join_strings(names, ", "), reason));
    std::erase_if(remaining, [&](const ExcludedColumn& column) { return column.reason == reason; });
  }
  return notes;
}

}  // namespace drumlin

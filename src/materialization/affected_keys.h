#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "adapter/session.h"
#include "maintenance/cost_model.h"
#include "maintenance/maintenance_plan.h"
#include "refresh/node_refresh.h"

namespace drumlin {

/// A model's table, as the catalog describes it.
struct MaintainedTable {
  Relation relation;
  Columns columns;
};

/// The keys of a table whose rows may differ from those of its query.
struct AffectedKeys {
  std::vector<maintenance::KeyFilter> filters;
  std::int64_t listed_key_count = 0;  ///< Excludes the keys of bucket filters.
  std::int64_t stored_row_count = 0;  ///< Of the rows that `filters` select.
};

/// Stages the keys that the changes to the inputs affect, or returns why `table` must be rebuilt.
/// With `considers_cost`, one such reason is that a rebuild would be cheaper.
std::expected<AffectedKeys, std::string> find_affected_keys(
    Session& session, NodeRefresh& refresh, const maintenance::MaintenancePlan& plan,
    const MaintainedTable& table, bool considers_cost);

/// Stages the distinct rows of `query`, whose columns are named as in a key table, and returns a
/// filter for them as values of the columns at `outputs`. Adds their number to `key_count`.
maintenance::KeyFilter stage_key_filter(Session& session, const MaintainedTable& table,
                                        std::string_view suffix, std::vector<std::size_t> outputs,
                                        const std::string& query, std::int64_t& key_count);

}  // namespace drumlin

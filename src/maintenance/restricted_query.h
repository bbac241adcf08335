#pragma once

#include <string>

#include "maintenance/key_filter.h"
#include "maintenance/logical_plan.h"

namespace drumlin::maintenance {

/// Returns the model's SQL with `filter` pushed down to its scans, through views and CTEs. The
/// result has exactly those of the model's rows that `filter` selects, and arbitrary other rows.
std::string render_restricted_query(LogicalPlan& plan, const KeyFilter& filter);

}  // namespace drumlin::maintenance

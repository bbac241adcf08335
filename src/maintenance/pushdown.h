#pragma once

#include <map>
#include <string>
#include <string_view>

#include "maintenance/key_filter.h"
#include "maintenance/logical_plan.h"

namespace drumlin::maintenance {

/// The alias of the scanned table in a scan's condition.
inline constexpr std::string_view scan_alias = "_drumlin_scan";

/// A condition for each restricted scan, by the index of its operator.
using ScanConditions = std::map<std::uint32_t, std::string>;

/// Returns conditions that do not change which of the output rows `filter` selects. The other
/// output rows become arbitrary, so the caller must apply `filter` to the output as well.
ScanConditions push_down_filter(LogicalPlan& plan, const KeyFilter& filter);

/// Renders `term`, whose variables are the columns of one scan, qualified by `alias` if it is set.
std::string render_scan_term(const LogicalPlan& plan, TermId term, std::string_view alias);

}  // namespace drumlin::maintenance

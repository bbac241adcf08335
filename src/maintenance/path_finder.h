#pragma once

#include <expected>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "maintenance/key_choice.h"
#include "maintenance/maintenance_plan.h"

namespace drumlin::maintenance {

/// The alias of the preceding rows in a `KeyPath`.
inline constexpr std::string_view source_alias = "_drumlin_source";

/// Chooses the traces of each scan of one plan.
///
/// A lookup reads current rows, which is right if the changes can be thought of as applied in an
/// order in which the looked-up scan changes first. So the lookups of all scans must form no cycle,
/// which could miss rows that were deleted from both sides of a join.
class PathFinder {
 public:
  PathFinder(LogicalPlan& plan, const BoundSelect& output)
      : plan_(plan), output_(output), hazards_(find_tie_hazards(plan)) {}

  /// Returns paths that together cover every change to `scan`, or else the obstacle.
  std::expected<std::vector<KeyPath>, std::string> find_paths(const Operator& scan);

 private:
  using Scans = std::set<const Operator*>;

  struct Coverage {
    std::vector<KeyPath> paths;
    Scans looked_up_scans;
  };

  std::expected<Coverage, std::string> cover_case(const Operator& scan, const Cases& assumed);
  /// Adds the paths for the cases of `assumed` that `trace` excludes. Returns false if one has
  /// none.
  bool cover_other_cases(const Operator& scan, const Trace& trace, Cases assumed,
                         Coverage& coverage);
  bool can_reach_scan(const Scans& starts, const Operator& scan) const;
  std::string describe_missing_key(std::span<const Trace> traces) const;

  LogicalPlan& plan_;
  const BoundSelect& output_;
  std::vector<TieHazard> hazards_;
  std::map<const Operator*, Scans> looked_up_scans_;
  std::size_t case_count_ = 0;  ///< Of the current scan.
};

}  // namespace drumlin::maintenance

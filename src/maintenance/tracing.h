#pragma once

#include <expected>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "maintenance/logical_plan.h"

// Follows a change to one table up through a LogicalPlan.
namespace drumlin::maintenance {

/// Selects the current rows of `scan` that match a row of the preceding row set.
struct Lookup {
  struct Match {
    TermId source = 0;  ///< Over the columns of the preceding row set.
    TermId target = 0;  ///< Over the columns of `scan`.
  };

  const Operator* scan = nullptr;
  std::vector<Match> matches;
  /// It adds the other rows of each window partition to the preceding row set, which belongs to the
  /// same scan. Nulls match.
  bool extends_rows = false;
  /// It also yields a row of nulls, because an outer join may find no match.
  bool adds_null_row = false;
};

/// Narrows a trace to a part of the rows. For a Union, that is the rows of the input with the given
/// index. For a full join, it is the rows that have the changed side (0), or those that lack it
/// (1). The keys are operator indexes, and each operator has one case for each of its inputs.
using Cases = std::map<std::uint32_t, std::size_t>;

/// Returns the case of `split` in `assumed`, or else 0.
std::size_t get_case(const Cases& assumed, const Operator& split);

/// Describes the rows of an operator that differ when one scan's rows change. The row set starts as
/// the old and new versions of the changed rows, and passes through `lookups`. For each row that
/// differs, one row of the final set gives the value of every term in `values`.
///
/// This holds for any contents of the other scans, except that those of `lookups` must be current.
struct Trace {
  const Operator* scan = nullptr;  ///< Of the final row set.
  std::vector<Lookup> lookups;
  bool starts_with_null_row = false;  ///< Like `Lookup::adds_null_row`, for the first row set.
  Substitutions values;               ///< Over the columns of `scan`.
  Cases cases;                        ///< Other traces must cover the other cases.
  /// Every row of the operator, changed or not, takes `values` from some row of `scan`.
  bool describes_all_rows = true;
  std::set<TermId> join_columns;    ///< The variables that a join has compared.
  std::set<TermId> partition_keys;  ///< The keys of the last Group or Window, like `values`.
  std::string last_construct;       ///< Of the last operator that discarded values.
};

/// Returns alternative traces from `scan` to the root, with the fewest lookups first, or else the
/// construct at which the last one ended. A trace that needs a case takes it from `assumed`, or
/// else takes case 0.
std::expected<std::vector<Trace>, std::string> trace_changes(LogicalPlan& plan,
                                                             const Operator& scan,
                                                             const Cases& assumed);

/// Returns the outputs whose values are the same in all rows that one partition of the Group or
/// Window `partition` can affect.
std::set<TermId> find_partition_outputs(LogicalPlan& plan, const Operator& partition);

/// A scan, and expressions over its columns. An expression is absent if it was not traced.
struct Origin {
  const Operator* scan = nullptr;
  std::vector<std::optional<TermId>> terms;
  Cases cases;
};

/// Finds a scan such that each row of `root` in which `terms` are not null takes their values from
/// one row of the scan. It passes through a Union only if `assumed` is not null.
std::optional<Origin> find_origin(LogicalPlan& plan, const Operator& root, const Terms& terms,
                                  const Cases* assumed);

}  // namespace drumlin::maintenance

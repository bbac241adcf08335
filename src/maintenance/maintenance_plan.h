#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "maintenance/key_filter.h"
#include "refresh/input_changes.h"
#include "refresh/resolved_query.h"

namespace drumlin::maintenance {

struct LogicalPlan;

/// One way in which the changed rows of a table lead to affected keys. A table has at least one for
/// each of its occurrences in the query.
struct KeyPath {
  struct Step {
    std::string table;
    /// Pairs of equal expressions: over `_drumlin_source`, the preceding rows, and over
    /// `_drumlin_scan`, the rows of `table`.
    std::vector<std::pair<std::string, std::string>> matches;
    std::vector<std::string> columns;  ///< The quoted columns that later steps need.
    bool matches_nulls = false;
    bool adds_null_row = false;
  };

  TracingRequest request;
  /// It starts from one row of nulls, if the table has changed, instead of from the changed rows.
  bool starts_from_null_row = false;
  std::vector<Step> steps;
  std::vector<std::size_t> outputs;  ///< The key, as indexes of the model's columns.
  std::vector<std::string> values;   ///< For each of `outputs`, over `_drumlin_source`.
  /// Whether a bucket filter of `request` applies to the first match, or else the first output.
  bool accepts_buckets = false;
  /// Queries that must return no row, each with the function whose ties it finds.
  std::vector<std::pair<std::string, std::string>> tie_checks;
};

struct UntracedTable {
  std::shared_ptr<const StoredRelation> table;
  std::string obstacle;  ///< `a window without partition by, in rank()`
};

/// How to maintain the table of one query. It reads no database, and the same query always gives
/// the same plan. The `ResolvedQuery` must outlive it.
class MaintenancePlan {
 public:
  explicit MaintenancePlan(const ResolvedQuery& query);
  MaintenancePlan(const MaintenancePlan&) = delete;
  MaintenancePlan& operator=(const MaintenancePlan&) = delete;
  ~MaintenancePlan();

  /// The construct because of which no change can be maintained. Empty if there is none.
  const std::string& get_obstacle() const { return obstacle_; }
  /// The tables whose changes require a rebuild.
  std::span<const UntracedTable> get_untraced_tables() const { return untraced_tables_; }
  /// Every row that differs after a change has a key that one of these paths finds.
  std::span<const KeyPath> get_paths() const { return paths_; }

  /// See `maintenance::render_restricted_query`.
  std::string render_restricted_query(const KeyFilter& filter) const;

 private:
  std::unique_ptr<LogicalPlan> logical_plan_;
  std::string obstacle_;
  std::vector<UntracedTable> untraced_tables_;
  std::vector<KeyPath> paths_;
};

/// Returns a query for the keys that `path` finds for `changes`, as the columns of a key table with
/// the types of `columns`, the model's. With buckets, `path` must have a step or start from a null
/// row.
std::string render_key_query(const Syntax& syntax, const KeyPath& path, const InputChanges& changes,
                             std::span<const Column> columns);

}  // namespace drumlin::maintenance

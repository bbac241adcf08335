#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "materialization/key_recomputation.h"

namespace drumlin {

/// `meta.refresh_mode`
enum class RefreshMode : std::uint8_t { Auto, Incremental, Full };

/// The incremental SQL of a table failed. Its transaction must be rolled back, after which a
/// rebuild either succeeds or reports the error in the model's own SQL.
class MaintenanceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Updates the table of a `table` model by recomputing the keys that its inputs' changes affect.
class TableMaintenance {
 public:
  /// Throws if `refresh_mode` is invalid, or is `incremental` for a query that cannot be
  /// maintained.
  TableMaintenance(NodeRun& run, NodeRefresh& refresh, const std::string& query);

  /// Returns the keys to recompute, or the reason for a rebuild. It changes no stored table. Call
  /// it before a rebuild too, so that `refresh` records what the next run needs.
  std::expected<AffectedKeys, std::string> find_keys();

  /// Writes the table in the open transaction, records the changes and sets the outcome. If it
  /// returns false instead, it has set only the reason, and the caller must rebuild the table.
  /// Throws MaintenanceError.
  bool try_maintain_table();

  /// Stages the rows of `keys`, the result of `find_keys`. Throws MaintenanceError.
  Recomputation stage_rows(const AffectedKeys& keys);

  /// Returns a sentence for each input whose changes require a rebuild, or one for all inputs.
  std::vector<std::string> describe_obstacles();

  /// Makes `find_keys` return `reason`.
  void require_rebuild(std::string reason) { rebuild_reason_ = std::move(reason); }

 private:
  /// Returns the reason if no change can be maintained.
  std::string prepare_plan();
  /// Orders the table's columns like the query's. Returns false if their names differ.
  bool describe_table();

  NodeRun& run_;
  NodeRefresh& refresh_;
  RefreshMode mode_;
  std::string rebuild_reason_;
  std::optional<maintenance::MaintenancePlan> plan_;
  MaintainedTable table_;
};

}  // namespace drumlin

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "materialization/strategy.h"
#include "planner/node_plan.h"
#include "state/logic/staleness.h"

// The report of `plan` for one node: its action, and the effects that a run would have.
namespace drumlin {

struct ColumnChange {
  enum class Kind : std::uint8_t { Add, Drop, Exclude, Keep, Retype, Widen, Incompatible };

  Kind kind = Kind::Add;
  std::string name;
  std::string old_type;  ///< The stored type, if it has one.
  std::string new_type;  ///< The new type or, for `Incompatible`, the batch's type.
};

struct PlannedBatch {
  std::string label;
  TimeWindow window;
};

struct NodePrediction {
  const Node* node = nullptr;
  Action action = Action::Nothing;
  std::string reason;
  RefreshKind refresh = RefreshKind::None;  ///< Set for a table, a view or a seed.
  std::vector<std::string> obstacles;  ///< Which changes require a rebuild of a table, and why.
  std::vector<ColumnChange> columns;
  std::vector<PlannedBatch> batches;
  std::optional<RowCounts> rows;
  std::vector<std::string> notes;  ///< The notes that the node's output line would have.
  std::vector<std::string>
      unknowns;                ///< What cannot be determined without running the node, and why.
  std::string failure_reason;  ///< Why the node would fail, if it would.
  std::optional<StaleTable> stale;
};

}  // namespace drumlin

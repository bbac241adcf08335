#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "commands/plan/planned_query.h"
#include "compiler/node_run.h"

// Decides whether a warehouse error during `plan` would also occur in the build, which runs hooks
// and builds other nodes first.
namespace drumlin {

/// What the planner is doing with a node's query.
enum class PlanningPhase : std::uint8_t { Rendering, Describing, Counting };

/// The state in which planning a node failed.
struct FailureContext {
  NodeRun& run;
  const PlannedQuery& query;
  std::span<const Node* const> selected;
  PlanningPhase phase = PlanningPhase::Rendering;
};

/// What `error` leaves unknown and why, or nothing if the build would fail too.
std::optional<std::string> explain_uncertainty(const FailureContext& context, const Error& error);

/// The first line of `error`'s message, and the second if the first only introduces it.
std::string get_error_cause(const Error& error);

}  // namespace drumlin

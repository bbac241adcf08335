#pragma once

#include <span>
#include <string>

#include "commands/plan/node_prediction.h"

namespace drumlin {

/// The output of both functions contains the word "stale" only if a table is stale.
std::string format_plan(const RunScope& scope, std::span<const NodePrediction> plans);
Value build_plan_document(const RunScope& scope, std::span<const NodePrediction> plans);

}  // namespace drumlin

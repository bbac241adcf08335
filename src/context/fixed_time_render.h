#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/time.h"
#include "context/node_context.h"

namespace drumlin {

/// The inputs of a model's template that differ between runs.
struct FixedRenderInputs {
  Instant current_time;  ///< Also `run_started_at`.
  std::string invocation_id;
  bool is_incremental = false;
};

/// Renders the node of `context` only to inspect its SQL: the clock is fixed, and no event or
/// warning is emitted. `prepare_context`, if set, runs first under the same conditions. Returns
/// nullopt if either throws an Error; the command that builds the node reports it.
std::optional<std::string> render_at_fixed_time(NodeContext& context,
                                                const FixedRenderInputs& inputs,
                                                const std::function<void()>& prepare_context = {});

}  // namespace drumlin

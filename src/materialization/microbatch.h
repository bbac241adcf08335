#pragma once

#include "materialization/strategy.h"

namespace drumlin {

/// Compiles and loads each due batch of the model, in order.
void materialize_microbatch(NodeRun& run, const IncrementalSettings& settings);

}  // namespace drumlin

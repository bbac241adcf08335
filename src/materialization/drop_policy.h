#pragma once

#include "compiler/node_run.h"

namespace drumlin {

/// Returns the policy for the node of `run`. It refers to the manifest and the dialect.
DropPolicy make_drop_policy(const NodeRun& run);

}  // namespace drumlin

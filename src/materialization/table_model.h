#pragma once

#include "compiler/node_run.h"

namespace drumlin {

/// Reuses, maintains or rebuilds the table of a `table` model.
void materialize_table(NodeRun& run);

}  // namespace drumlin

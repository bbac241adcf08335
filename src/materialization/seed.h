#pragma once

#include "compiler/node_run.h"

namespace drumlin {

void materialize_seed(NodeRun& run);

/// Returns the hash of the seed's file, which stands for its query in a NodeRefresh.
std::string compute_seed_hash(const NodeRun& run);

/// Returns the columns that the seed's table would have. Reads the file and writes nothing.
Columns describe_seed(NodeRun& run);

/// Like `describe_seed`, with unknown types. It needs no warehouse.
Columns read_seed_names(const Project& project, const Node& node, const Dialect& dialect);

}  // namespace drumlin

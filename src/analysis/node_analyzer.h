#pragma once

#include "analysis/project_analysis.h"

namespace drumlin {

/// Analyses `node`, whose parents `project` has analysed. `session` is null if the command is
/// offline.
NodeAnalysis compute_node_analysis(ProjectAnalysis& project, Session* session, const Node& node);

}  // namespace drumlin

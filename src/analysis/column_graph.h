#pragma once

#include <string>
#include <vector>

#include "analysis/project_analysis.h"

// Follows the lineage of columns from node to node. The analysis must trace lineage.
namespace drumlin {

/// Returns the columns that `column` is directly computed from.
std::vector<UpstreamColumn> get_column_inputs(ProjectAnalysis& analysis,
                                              const UpstreamColumn& column);

/// Returns the columns of `reader` that are directly computed from `column`.
std::vector<UpstreamColumn> get_column_outputs(ProjectAnalysis& analysis, const Node& reader,
                                               const UpstreamColumn& column);

/// Returns the models and snapshots of `manifest`.
std::vector<const Node*> get_query_nodes(const Manifest& manifest);

/// Returns `name` in lower case if it is the stored form of that unquoted name.
std::string format_column_name(const std::string& name, const Syntax& syntax);

}  // namespace drumlin

#pragma once

#include <string>

#include "compiler/node_run.h"

namespace drumlin {

bool is_python_model(const Node& node);

/// Throws if `node` is a Python model, whose query `command` would need.
void reject_python_model(const Node& node, std::string_view command);

/// Returns the model's code, followed by the class of its `dbt` argument and by `_DBT_CONTEXT`, the
/// resolved references and settings from which that is constructed.
std::string render_python_model(NodeRun& run);

/// Throws unless the warehouse can run the node, a Python model, with its materialization. Call it
/// before the pre-hooks.
void prepare_python_model(NodeRun& run);

/// Runs the compiled model, and returns a query for its rows.
std::string run_python_model(NodeRun& run);

}  // namespace drumlin

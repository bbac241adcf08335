#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "artifacts/node_result.h"
#include "artifacts/source_results.h"

// `on-run-start` and `on-run-end`.
namespace drumlin {

/// Returns the hooks of `kind` in execution order: packages by name, then the root project.
std::vector<const Node*> get_project_hooks(const Manifest& manifest, std::string_view kind);

/// Builds the template variables of `on-run-end` hooks: `results`, `schemas` and
/// `database_schemas`.
Dict build_end_hook_context(const Invocation& invocation, std::span<const NodeResult> results,
                            const FreshnessMeasurements& measurements);

/// Renders the hook with the additional `context_variables`, and runs it outside any transaction.
void run_project_hook(NodeRun& run, const Dict& context_variables);

}  // namespace drumlin

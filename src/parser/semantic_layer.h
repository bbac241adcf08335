#pragma once

#include <vector>

#include "parser/parse_scope.h"

// Semantic layer definitions are passed through unvalidated for other tools; only their
// dependencies are resolved.
namespace drumlin {

/// Returns the semantic models, metrics and saved queries, including those declared under a model.
std::vector<Node> read_semantic_layer(const ParseScope& scope);

/// Links each metric to the semantic models that define its measures, and each metric, saved query
/// and exposure to the metrics that it references.
void link_semantic_layer(Manifest& manifest, DiagnosticCollector& diagnostics);

}  // namespace drumlin

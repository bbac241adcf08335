#pragma once

#include <optional>

#include "compiler/node_run.h"

// `latest_version_pointer`: a view of a model's latest version, under the model's unversioned name.
namespace drumlin {

/// Returns the name of the pointer view, or nothing if `node` has none.
std::optional<Relation> find_pointer_relation(const Project& project, const Node& node);

/// Throws if `pointer` is the name of another node or pointer, or of a table that stores history.
void validate_pointer(NodeRun& run, const Relation& pointer);

/// Creates or replaces the view `pointer`, with the grants of the node of `run` and no hooks.
void create_pointer(NodeRun& run, const Relation& pointer);

}  // namespace drumlin

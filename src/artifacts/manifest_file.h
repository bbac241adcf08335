#pragma once

#include <filesystem>

#include "common/text.h"
#include "graph/graph.h"
#include "graph/saved_manifest.h"
#include "project/project.h"

namespace drumlin {

/// Writes manifest.json and semantic_manifest.json to the target directory. `compiled_code` maps
/// the unique ID of each compiled node to its SQL.
void write_manifest(const Project& project, const Graph& graph,
                    const StringMap<std::string>& compiled_code = {});

/// Returns the relation of each model, seed, snapshot and function in `saved`, by unique ID.
StringMap<Relation> read_saved_relations(const Project& project, const SavedManifest& saved);

/// Returns dbt's `make_defer_relation` dict for `node`. It is undefined unless `saved` has the node
/// as a model, seed or snapshot with a relation.
Value read_defer_relation(const SavedManifest& saved, const Node& node);

}  // namespace drumlin

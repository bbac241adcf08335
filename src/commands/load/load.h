#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/node_run.h"

namespace drumlin {

/// Whether `source` is a source table with a `meta.load` block.
bool is_loadable(const Node& source);

/// Throws if two of `sources` load into the same table, or if no source matches a path in
/// `reload_paths` (relative to the project or the working directory). Call it before loading
/// anything.
void validate_load_request(const Project& project, std::span<const Node* const> sources,
                           const std::vector<std::string>& reload_paths);

/// Loads each new file of the source exactly once, and replaces the rows of the files in
/// `reload_paths`. The source's schema and its record table must exist.
void load_source(NodeRun& run, const std::vector<std::string>& reload_paths);

/// Deletes from the source's table the rows of the files at `paths`, which need not exist any more.
/// Returns the paths for which the table has a record or rows.
std::vector<std::string> unload_files(NodeRun& run, const std::vector<std::string>& paths);

}  // namespace drumlin

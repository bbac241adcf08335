#pragma once

#include "graph/json_file.h"
#include "project/manifest.h"

namespace drumlin {

/// semantic_manifest.json: the semantic models, metrics, saved queries and time spines.
JsonFile build_semantic_manifest(const Manifest& manifest);

}  // namespace drumlin

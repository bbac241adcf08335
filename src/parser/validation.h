#pragma once

#include "parser/diagnostic_collector.h"
#include "project/manifest.h"
#include "project/project.h"

namespace drumlin {

/// Throws an Error if the settings of the enabled `node` are inconsistent.
void check_settings(const Project& project, const Node& node, DiagnosticCollector& diagnostics);

/// Runs the checks that involve several nodes: relations, names, groups and deprecated models.
void check_manifest(const Project& project, const Manifest& manifest,
                    DiagnosticCollector& diagnostics);

}  // namespace drumlin

#pragma once

#include <filesystem>
#include <map>

#include "artifacts/node_result.h"
#include "testing/test_runners.h"

namespace drumlin {

using FreshnessMeasurements = std::map<const Node*, FreshnessResult>;

/// Writes sources.json. A source with no measurement is listed as a runtime error.
void write_source_results(const std::filesystem::path& path, const Invocation& invocation,
                          const RunReport& report, const FreshnessMeasurements& measurements);

}  // namespace drumlin

#pragma once

#include <filesystem>

#include "commands/docs/failures.h"
#include "value/value.h"

// Converts the artifacts of earlier commands to the page's data format. A corrupt file is skipped
// with a warning. Failure messages go through `failures`, because they may quote row values.
namespace drumlin {

/// The recent runs, oldest first, each with its nodes' results.
List read_recent_runs(const std::filesystem::path& target_dir, FailureDocumentBuilder& failures);

/// Returns the latest `source freshness` results, keyed by unique id.
Dict read_source_freshness(const std::filesystem::path& target_dir,
                           FailureDocumentBuilder& failures);

}  // namespace drumlin

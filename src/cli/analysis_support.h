#pragma once

#include "cli/flag.h"
#include "cli/job.h"

// What the commands that analyse SQL share.
namespace drumlin {

Flags get_offline_flag();

/// Returns read-only access, or none under `--offline`.
WarehouseAccess get_analysis_access(const Options& options);

/// Returns the warehouse of `job`, or null under `--offline`. Throws if it cannot be reached.
Warehouse* connect_for_analysis(const Job& job);

}  // namespace drumlin

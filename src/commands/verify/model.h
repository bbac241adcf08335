#pragma once

#include "commands/verify/findings.h"
#include "commands/verify/verify.h"

namespace drumlin {

/// Compares an incremental model's table, which must exist, with a rebuild, and repairs it if
/// `request.should_repair`.
VerifyResult verify_model(NodeRun& run, const VerifyRequest& request, LineageCache& lineage_cache);

}  // namespace drumlin

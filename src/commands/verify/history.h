#pragma once

#include "commands/verify/findings.h"
#include "commands/verify/verify.h"

namespace drumlin {

/// Checks that a snapshot's table, which must exist, is a valid history, and repairs it if
/// `request.should_repair`.
VerifyResult verify_history(NodeRun& run, const VerifyRequest& request);

}  // namespace drumlin

#pragma once

#include <memory>

#include "adapter/write_protocol.h"

namespace drumlin {

/// For a warehouse with transactional DDL and locks. A node's DDL, rows, records, hooks and audit
/// share one transaction.
std::unique_ptr<WriteProtocol> make_transactional_protocol(Session& session);

}  // namespace drumlin

#pragma once

#include <memory>

#include "adapter/write_protocol.h"

namespace drumlin {

/// For a warehouse whose DML is transactional, but on which DDL commits and releases every lock.
/// The first step that writes a stored table opens the transaction. A replacement is built as a
/// staging table and swapped in. Concurrency control is optimistic: each commit and each swap
/// replaces the table's version token through the connection's ConflictDetector.
std::unique_ptr<WriteProtocol> make_swap_protocol(Session& session);

}  // namespace drumlin

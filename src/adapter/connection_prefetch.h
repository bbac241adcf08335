#pragma once

#include <thread>

#include "adapter/warehouse.h"

namespace drumlin {

/// Connects in the background if the adapter requests that, so that a database file is opened while
/// the project is parsed. An error is only logged, because the first real connection reports it.
std::jthread prefetch_connection(Warehouse& warehouse, const Target& target);

}  // namespace drumlin

#pragma once

#include <memory>

#include "adapter/warehouse.h"

namespace drumlin {

/// Returns the warehouse of `target`, wrapped to reject every statement that could change stored
/// data. Temporary objects are allowed. A missing database file is treated as empty, and is not
/// created.
std::unique_ptr<Warehouse> make_read_only_warehouse(const Target& target);

/// The same restriction on new connections to `warehouse`, which must outlive the result.
std::unique_ptr<Warehouse> make_read_only_view(Warehouse& warehouse);

}  // namespace drumlin

#pragma once

#include "execution/executor.h"

namespace drumlin {

/// Writes catalog.json with the stored columns of each of `nodes` that has a table or view. Returns
/// the error messages, which the file also lists.
std::vector<std::string> write_catalog(const RunScope& scope, Warehouse& warehouse,
                                       std::span<const Node* const> nodes, std::size_t threads);

inline constexpr const char* catalog_file_name = "catalog.json";

}  // namespace drumlin

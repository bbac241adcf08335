#pragma once

#include <string>

#include "adapter/dialect.h"
#include "project/node.h"

namespace drumlin {

/// Renders the SQL that reads `source` from files: its `render_external_location` with the table's
/// settings substituted, quoted as a literal unless it is a function call. Returns an empty string
/// for a table that is stored in the warehouse.
std::string render_external_location(const Node& source, const Dialect& dialect);

}  // namespace drumlin

#pragma once

#include <vector>

#include "project/macro_table.h"

namespace drumlin {

/// Returns the distinct macros that `caller` calls by name or by dispatch. The result is empty if
/// `caller` has a syntax error, which is reported when the macro is used.
std::vector<const MacroEntry*> find_called_macros(const MacroTable& macros,
                                                  const MacroEntry& caller);

}  // namespace drumlin

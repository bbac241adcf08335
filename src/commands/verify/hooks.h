#pragma once

#include <optional>
#include <string>

#include "compiler/node_run.h"

namespace drumlin {

/// Describes a hook that may make the table of `run`'s model differ from the rows of its query, as
/// in `its post-hook "delete from ..."`. A repair runs no hooks, so it would undo that hook's
/// effect. Changes nothing in the warehouse.
std::optional<std::string> find_row_changing_hook(NodeRun& run);

}  // namespace drumlin

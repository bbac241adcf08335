#pragma once

#include <string>
#include <string_view>

#include "planner/snapshot.h"

// The SQL for the meta column values of a new snapshot version.
namespace drumlin {

/// Returns the `valid_to` of a current version.
std::string render_current_valid_to(const SnapshotHistory& history);

/// Returns SQL for the row's `id`, or, if `is_id_in_use` is true, a hash of the id, the current
/// time and the row's rank, which is in the helper column `place`.
std::string render_unique_id(const Column& id, const SnapshotSource& source,
                             const HelperNames& names, std::string_view is_id_in_use);

}  // namespace drumlin

#pragma once

#include <array>

#include "planner/snapshot.h"
#include "project/node.h"

// Reads the table layout from a snapshot's config, for commands that read a snapshot without
// running it.
namespace drumlin {

inline constexpr std::array meta_members = {&MetaColumns::scd_id, &MetaColumns::updated_at,
                                            &MetaColumns::valid_from, &MetaColumns::valid_to,
                                            &MetaColumns::is_deleted};

/// Returns columns with the stored form of `names`, and no types.
MetaColumns make_meta_columns(const MetaColumnNames& names, const Syntax& syntax);

/// Returns the table, the key, the meta column names and `dbt_valid_to_current`. Every key part is
/// nullable.
SnapshotHistory read_history_config(const Node& snapshot, const Syntax& syntax);

/// Returns the meta columns as defined in `history.columns`. Throws if any but `is_deleted` is
/// missing.
MetaColumns resolve_meta_columns(const SnapshotHistory& history);

}  // namespace drumlin

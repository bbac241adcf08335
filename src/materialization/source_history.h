#pragma once

#include <optional>

#include "materialization/key_rules.h"
#include "planner/snapshot.h"

// Applies `meta.source_history`: each source row is the version of its key that starts at its
// `updated_at`.
namespace drumlin {

/// The steps that write one run of a snapshot.
struct StagedVersions {
  SnapshotHistory history;
  Relation versions;  ///< Has the values that the steps write to the three time columns.
  UpdateMatches closing;
  InsertRows opening;
  /// Changes the data columns of stored versions, under `source_history`.
  std::optional<UpdateMatches> revising;
};

/// Returns `rules` for the key of a version, whose last part is the meta column `updated_at`.
KeyRules make_version_key_rules(KeyRules rules, const MetaColumns& meta);

/// Like `validate_keys` for the key of a version. Removes exact duplicates from `batch`, and throws
/// for a null `updated_at` or for different rows with one key and time.
KeyAnalysis validate_source_versions(NodeRun& run, const KeyRules& rules, const MetaColumns& meta,
                                     StagedTable& batch, const Columns& columns);

/// Compares `source` with `history`, and stages the versions that it adds or revises. Returns
/// nullopt if there are none. Throws if a row contradicts the stored version of its key and time.
std::optional<StagedVersions> stage_source_versions(NodeRun& run, const KeyRules& rules,
                                                    const SnapshotHistory& history,
                                                    const SnapshotSource& source);

}  // namespace drumlin

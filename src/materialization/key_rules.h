#pragma once

#include "compiler/node_run.h"
#include "planner/incremental_settings.h"
#include "testing/key_analysis.h"

namespace drumlin {

/// Applies `meta.null_keys` and `meta.keep_latest_by` to `key`.
KeyRules make_key_rules(const MetaConfig& meta, Key key, DuplicateKeyPolicy duplicate_policy);

/// Throws if the keys of `rows` violate `rules`.
KeyAnalysis check_keys(NodeRun& run, const KeyRules& rules, const KeyedRows& rows);

/// Like `check_keys`, but if `rules.keep_latest_by` is set, first restages `batch` with only the
/// latest row of each key.
KeyAnalysis validate_keys(NodeRun& run, const KeyRules& rules, StagedTable& batch,
                          const Columns& columns);

}  // namespace drumlin

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "adapter/translation.h"
#include "compiler/node_run.h"
#include "planner/incremental_settings.h"
#include "planner/snapshot.h"

// Translates the settings that contain SQL. Unless the session translates, each function returns
// the setting as it is and sends no query.
namespace drumlin {

/// Translates `expression`, the value of `setting`, unless it is empty or only a column's name.
std::string translate_setting(Session& session, std::string_view setting,
                              const std::string& expression,
                              std::span<const ExpressionInput> inputs = {});

/// Like `translate_setting`, for a time that drumlin's own SQL compares. It reads `columns`, those
/// of the `from` item `rows`. A timestamp that is encoded with its offset becomes a plain instant.
std::string translate_time_setting(Session& session, std::string_view setting,
                                   const std::string& expression, const std::string& rows,
                                   const Columns& columns);

/// Like `translate_key`, for the entries of a select list. Each loses its alias, and a star stays.
Key translate_select_list(Session& session, std::string_view setting, Key entries,
                          const Columns& columns);

/// Translates each part of `key`, which reads `columns`.
Key translate_key(Session& session, std::string_view setting, Key key, const Columns& columns);

/// Translates the keys and the predicates for batches of `query`, which is executable SQL, and
/// makes `run.get_config` return translated merge conditions. A predicate for a project's strategy
/// macro stays as it is, because the macro's SQL is translated.
IncrementalSettings translate_incremental_settings(NodeRun& run, IncrementalSettings settings,
                                                   const std::string& query);

/// Like `read_history_config`, with executable SQL.
SnapshotHistory read_executable_history(Session& session, const Node& snapshot);

}  // namespace drumlin

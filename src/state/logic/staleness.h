#pragma once

#include <span>
#include <string>
#include <vector>

#include "context/node_context.h"

// Finds incremental tables whose rows were built with logic that differs from the project's.
namespace drumlin {

struct LogicChange {
  std::string model;
  std::vector<std::string> parts;  ///< `SQL`, `macro money`, `var rate`.
};

struct StaleTable {
  const Node* node = nullptr;
  std::vector<LogicChange> changes;
  /// The nodes to rebuild to repair it: upstream nodes that have old logic or are not built yet,
  /// and the table itself.
  std::vector<const Node*> nodes_to_rebuild;

  /// `its rows come from older logic of stg_trips (SQL, macro money)`.
  std::string format_reason() const;
};

/// Returns the stale tables among `nodes`, which may be of any kind. Read-only, with one query per
/// schema. No transaction may be open.
std::vector<StaleTable> find_stale_tables(const RunScope& scope, Session& session,
                                          std::span<const Node* const> nodes);

/// Returns the command line that rebuilds `tables`, including the current flags that affect their
/// logic.
std::string format_rebuild_command(const RunScope& scope, std::span<const StaleTable> tables);

inline constexpr const char* rebuild_warning = "a rebuild loses rows that the source has dropped";

/// Returns a multi-line message with the rebuild command and its warnings.
std::string format_rebuild_advice(const RunScope& scope, std::span<const StaleTable> tables);

}  // namespace drumlin

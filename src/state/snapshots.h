#pragma once

#include <optional>
#include <string>

#include "adapter/session.h"
#include "context/run_context.h"

// Records which tables contain a snapshot's history, so that no other node replaces them.
namespace drumlin {

/// Returns the name of the `dbt_scd_id` column of `table`, if it was recorded as a snapshot when
/// this run first read the schema's records.
std::optional<std::string> find_snapshot_id_column(const RunScope& scope, Session& session,
                                                   const Relation& table);

void record_snapshot(Session& session, const Relation& table, const std::string& id_column);

/// Whether `stored` is a table that still has `id_column`, the result of `find_snapshot_id_column`.
bool is_snapshot_table(Session& session, const std::optional<Relation>& stored,
                       const std::string& id_column);

/// Returns the stored relation that `node` is about to replace or write to. Throws if it is a
/// snapshot's table. If a recorded snapshot table no longer exists, records that its name is
/// available.
std::optional<Relation> find_non_snapshot_relation(const RunScope& scope, Session& session,
                                                   const Node& node);

}  // namespace drumlin

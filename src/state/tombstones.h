#pragma once

#include <optional>
#include <string>

#include "adapter/session.h"

// A change feed's tombstones: the key and the `keep_latest_by` value of each key's latest deletion.
// They are stored in an internal table in the schema of the model's `table`.
namespace drumlin {

Relation get_tombstone_table(const Dialect& dialect, const Relation& table);

/// Returns nullopt if `table` has no tombstone table.
std::optional<Relation> find_tombstone_table(Session& session, const Relation& table);

/// Replaces the tombstone table with the rows of `query`, which must not read it. This is DDL.
void replace_tombstones(Session& session, const Relation& table, std::string query);

void drop_tombstones(Session& session, const Relation& table);

/// Makes the tombstones of `table` equal to those of `source`. This is DDL.
void copy_tombstones(Session& session, const Relation& source, const Relation& table);

}  // namespace drumlin

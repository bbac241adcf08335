#pragma once

#include <string>

#include "adapter/session.h"

// Moves records between table names. The schema must have a records table.
namespace drumlin {

void delete_records(Session& session, const Relation& table);

/// Selects the records of `source`, with the name of `table`.
std::string render_renamed_records_query(Session& session, const Relation& source,
                                         const Relation& table);

/// Replaces the records of `table` with copies of those of `source`, which is in the same schema.
void copy_records(Session& session, const Relation& source, const Relation& table);

}  // namespace drumlin

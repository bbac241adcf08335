#pragma once

#include <memory>

#include "adapter/connection.h"

namespace drumlin {

std::unique_ptr<Connection> connect_to_postgres(const Dict& profile);

/// Returns a query for the OID of `relation` in pg_class. It returns no row if the relation does
/// not exist.
std::string render_oid_query(const Relation& relation);

}  // namespace drumlin

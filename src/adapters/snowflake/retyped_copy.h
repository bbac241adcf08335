#pragma once

#include <string>

#include "adapters/snowflake/login.h"

namespace drumlin {

/// See `Connection::render_retyped_copy`. The copy keeps the table's grants, comments, clustering
/// key, `not null` constraints and transient property. A table with an access policy is rejected.
std::string render_snowflake_retyped_copy(Login& login, const Relation& table, const Relation& copy,
                                          const Columns& retyped);

}  // namespace drumlin

#pragma once

#include <optional>
#include <string>

#include "adapters/snowflake/login.h"

namespace drumlin {

/// GET_DDL shows a directly attached policy to every role, if only as `#UNKNOWN_POLICY`.
std::optional<std::string> find_policy_in_ddl(std::string_view ddl);

/// Returns the table function that lists the policies of `table`.
std::string render_policy_references(const Relation& table);

/// See `Connection::find_access_policy`. `table` is a fully qualified result of
/// `to_stored_relation`.
std::optional<std::string> find_snowflake_policy(Login& login, const Relation& table);

}  // namespace drumlin

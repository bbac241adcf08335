#pragma once

#include <string>
#include <vector>

#include "value/value.h"

namespace drumlin {

class Connection;

/// A statement that applies the profile's `setting`.
struct SetupStatement {
  std::string setting;
  std::string sql;                   ///< May contain secrets, so it is never logged.
  std::string skip_query;            ///< If this query returns a row, `sql` is skipped.
  std::vector<std::string> secrets;  ///< Values to redact from DuckDB's error message.
};

/// Throws if `profile` has a dbt-duckdb setting that requires Python, or a setting of the wrong
/// type.
void check_duckdb_profile(const Dict& profile);

/// Returns the statements for extensions, secrets and attached databases, which run once per
/// database.
std::vector<SetupStatement> build_database_setup(const Dict& profile);

/// Returns the statements for `settings`, which run once per connection.
std::vector<SetupStatement> build_connection_setup(const Dict& profile);

/// Throws an Error that names the setting, without its secrets.
void run_setup_statements(Connection& connection, const std::vector<SetupStatement>& statements);

}  // namespace drumlin

#pragma once

#include <optional>
#include <string>

#include "sql/statement.h"

namespace drumlin {

/// The stored database that one DuckDB statement writes.
struct DatabaseWrite {
  std::string database;  ///< In lower case.
  bool creates_object = false;
};

/// Returns nullopt if `statement` writes nothing, writes a temporary object, or does not name the
/// database.
std::optional<DatabaseWrite> find_database_write(const StatementSummary& statement);

/// What one connection's open transaction has written. DuckDB lets it write only one database.
struct TransactionWrites {
  /// Whether the transaction must commit before `write`.
  bool conflicts_with(const std::optional<DatabaseWrite>& write) const {
    return write && !database.empty() && database != write->database;
  }

  bool is_open = false;
  std::string database;  ///< Empty if none is written yet.
  /// Whether drumlin's own statements, and not only the project's, have written it.
  bool has_native_writes = false;
  /// Set while a statement of the project is executed.
  bool is_executing_source = false;
};

}  // namespace drumlin

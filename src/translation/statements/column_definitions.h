#pragma once

#include <optional>
#include <string>

#include "translation/statements/statements.h"

namespace drumlin::translation {

struct ColumnDefinition {
  std::string name;
  std::optional<Type> type;  ///< Absent in a view, and optional before `as select`.
  std::string default_sql;
  bool is_not_null = false;

  std::string render_sql() const;
};

/// Reads a column with its properties. Snowflake enforces no constraint but `not null`, so the
/// others are omitted.
ColumnDefinition read_column_definition(Statement& statement);

/// Consumes a table constraint such as `primary key (a)`, if there is one.
bool accept_table_constraint(Statement& statement);

/// Rejects the policy at the position of the parser, which would hide or change values.
void reject_policy(Statement& statement);

}  // namespace drumlin::translation

#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "adapters/snowflake/login.h"
#include "sql/lexer.h"
#include "sql/statement.h"

namespace drumlin {

/// Keeps a login's current schema and session parameters at the profile's values between nodes.
///
/// The driver rejects a login whose database or schema does not exist yet, so both are omitted
/// from the login and selected here, once they exist.
class SessionSettings {
 public:
  /// `schema_creations` counts the schemas and databases that any login of the run has created.
  SessionSettings(Login& login, Relation default_schema, std::atomic<int>& schema_creations)
      : login_(login),
        default_schema_(std::move(default_schema)),
        schema_creations_(schema_creations) {}

  /// Call before SQL that may contain unqualified names.
  void select_default_schema();

  /// Records the effect of a statement that succeeded.
  void track_statement(const StatementSummary& statement);

  /// Undoes the tracked statements. Returns false if only a new login can do that.
  bool reset_settings();

 private:
  bool try_use_statement(std::string_view statement);
  void track_parameters(SqlLexer lexer);

  Login& login_;
  Relation default_schema_;
  std::atomic<int>& schema_creations_;
  std::optional<int> creations_at_last_attempt_;
  bool has_schema_ = false;
  bool has_other_schema_ = false;
  bool has_untracked_changes_ = false;
  std::set<std::string> altered_parameters_;
};

}  // namespace drumlin

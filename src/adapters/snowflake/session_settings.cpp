#include "adapters/snowflake/session_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "adapters/snowflake/snowflake.h"

namespace drumlin {

bool SessionSettings::try_use_statement(std::string_view statement) {
  try {
    login_.execute_logged_statement(statement);
    return true;
  } catch (const Error& error) {
    if (!is_not_found_error(error)) {
      throw;
    }
    return false;
  }
}

void SessionSettings::select_default_schema() {
  const int creations = schema_creations_;
  if (has_schema_ || creations_at_last_attempt_ == creations) {
    return;
  }
  has_schema_ = try_use_statement("use schema " + default_schema_.render_name());
  if (!has_schema_) {
    try_use_statement("use database " +
                      get_snowflake_dialect().quote_identifier(default_schema_.database));
    creations_at_last_attempt_ = creations;
  }
}

void SessionSettings::track_statement(const StatementSummary& statement) {
  using enum SqlCommand;
  const std::string& object = statement.object_type;
  if (statement.command == Create && (object == "schema" || object == "database")) {
    ++schema_creations_;
    has_other_schema_ = true;  // CREATE SCHEMA also selects the new schema.
  } else if (statement.command == Use && object != "warehouse" && object != "role" &&
             object != "secondary") {
    has_schema_ = has_other_schema_ = true;
  } else if (statement.command == Alter && object == "session") {
    track_parameters(SqlLexer(statement.remainder, get_snowflake_dialect().get_lexical_rules()));
  } else if (statement.command == Execute &&
             to_lower(statement.remainder).contains("alter session")) {
    has_untracked_changes_ = true;
  }
}

/// `lexer` is positioned before `set a = 1, b = 2` or `unset a, b`.
void SessionSettings::track_parameters(SqlLexer lexer) {
  const bool is_unset = lexer.read_significant_token().value_or(SqlToken{}).matches_word("unset");
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    const bool is_assigned =
        SqlLexer(lexer).read_significant_token().value_or(SqlToken{}).matches_word("=");
    // A project's `set_query_tag` macro runs for every node, and `unset_query_tag` undoes it.
    if (token->kind != TokenKind::Word || (!is_unset && !is_assigned) ||
        token->matches_word("query_tag")) {
      continue;
    }
    // UNSET restores the user's or the account's value, not the one that the login sent.
    has_untracked_changes_ |= login_.has_login_parameter(token->text);
    if (!is_unset) {
      altered_parameters_.insert(to_lower(token->text));
    }
  }
}

bool SessionSettings::reset_settings() {
  if (has_untracked_changes_) {
    return false;
  }
  if (std::exchange(has_other_schema_, false)) {
    has_schema_ = false;
    creations_at_last_attempt_.reset();
  }
  if (!altered_parameters_.empty()) {
    login_.execute_logged_statement(
        fmt::format("alter session unset {}", fmt::join(altered_parameters_, ", ")));
    altered_parameters_.clear();
  }
  return true;
}

}  // namespace drumlin
